// Package text is the text form of a trace, which converts both ways.
//
// A line is a keyword or a time, then words and key=value fields. Values that
// are not plain words are quoted as in Go, and # begins a comment.
//
//	chunk stream=1 index=0 start=0 end=500ms final
//	lock a object=1 class=main.Store.mu
//	goroutine reader id=7 label:tenant=blue
//	stack get
//	frame main.(*Store).Get file=/src/store.go line=12 package=main
//	100ms contend lock=a g=reader stack=get
//
// [Dump] declares everything. A fixture need not, since a name that was not
// declared stands for itself:
//
//	100ms contend lock=main.Store.mu#2 g=7 stack=main.get:12,main.main:40
//
// is the second lock of that class, goroutine 7, and a stack of two frames.
// Declarations outlast their chunk, a chunk continues the one before it, and
// text without a chunk line is one whole trace.
package text
