package instrument

import "fmt"

// This file has the edits to channels. Each hook is a test, which is inlined, and a call that is seldom made.

var chanEdits = []edit{
	{"type hchan struct", `^\telemsize +uint16\b`, "$0; lcttrace lcttraceChan"}, // where there is padding
	{"func makechan(", `c\.dataqsiz = uint\(size\)`, "$0; if LcttraceGate.Recording { c.lcttraceMade() }"},

	{chanSend, `^\tlock\(&c\.lock\)$`, "lcttraceNoteSender(); $0"},
	{chanSend, `(send\(c, sg, .*)` + // A hook that is apart has a copy of what follows it, so that must be as expected.
		thenReturn, sender.handOver().apart("$1", "true") + "$0"},
	{chanSend, `(c\.qcount\+\+)` + thenUnlock, "$1; " + sender.move().apart("$3", "true") + "$2"},
	{chanSend, `c\.sendq\.enqueue\(mysg\)`, "LcttraceCountSleep(); " + sender.sleep().inline() + "$0"},
	{chanSend, `releaseSudog\(mysg\)`, "$0; " + leaveChan},

	{chanReceive, `(recv\(c, sg, .*)` + thenReturn, receiver.handOver().apart("$1", "true, true") + "$0"},
	{chanReceive, `(c\.qcount--)` + thenUnlock, "$1; " + receiver.move().apart("$3", "true, true") + "$2"},
	{chanReceive, `c\.recvq\.enqueue\(mysg\)`, "LcttraceCountSleep(); " + receiver.sleep().inline() + "$0"},
	{chanReceive, `releaseSudog\(mysg\)`, "$0; " + leaveChan},
}

var selectEdits = []edit{
	{"import (", `^import \($`, `$0 lcttracesys "internal/runtime/sys"`},
	{selectGo, `^\tscases := .*`, "$0; if nsends > 0 { lcttraceNoteSender() }; var returned lcttraceReturn"},
	{selectGo, `c\.sendq\.enqueue\(sg\)`, sendCase.sleep().inline() + "$0"},
	{selectGo, `c\.recvq\.enqueue\(sg\)`, receiveCase.sleep().inline() + "$0"},
	{selectGo, `^\tgopark\(selparkcommit,`, "LcttraceCountSleep(); $0"},
	{selectGo, `c\.qcount--`, "$0; " + receiveCase.move().inline()},
	{selectGo, `c\.qcount\+\+`, "$0; " + sendCase.move().inline()},
	{selectGo, `^\trecv\(c, sg,`, receiveCase.handOver().inline() + "$0"},
	{selectGo, `^\tsend\(c, sg,`, sendCase.handOver().inline() + "$0"},
	{selectGo, `^retc:$`, "$0 returned.report(); " + leaveSelect},
	{selectGo, `panic\(plainError\("send on closed`, leaveSelect + "; $0"},
}

const (
	chanSend    = "func chansend("
	chanReceive = "func chanrecv("
	selectGo    = "func selectgo("

	thenReturn = `\n\t+return true`
	thenUnlock = `(\n\t+(unlock\(&c\.lock\))` + thenReturn + `)`

	whileRecording = "LcttraceGate.Recording && "

	leaveChan   = "lcttraceLeaveQueue(); KeepAlive(c); "
	leaveSelect = "lcttraceLeaveQueue(); KeepAlive(cas0)"
)

// A channelOp is a send or a receive, with the code that gives its caller's stack pointer and return address.
type channelOp struct {
	send   bool
	sp, pc string
}

var (
	sender      = channelOp{true, "sys.GetCallerSP()", "callerpc"}
	receiver    = channelOp{false, "sys.GetCallerSP()", "lcttraceReceiver()"}
	sendCase    = channelOp{true, "lcttracesys.GetCallerSP()", "lcttracesys.GetCallerPC()"}
	receiveCase = channelOp{false, sendCase.sp, sendCase.pc}
)

func (o channelOp) arguments() string { return fmt.Sprintf("%t, %s, %s", o.send, o.sp, o.pc) }

func (o channelOp) move() hook {
	test := "c.lcttraceReceived() && !c.lcttraceRepeats(false, 0)"
	if o.send {
		test = "c.lcttraceSent() && !c.lcttraceRepeats(true, " + o.pc + ")"
	}
	return hook{whileRecording + test, "c.lcttraceVote(" + o.arguments() + ", &returned)"}
}

func (o channelOp) handOver() hook {
	const test = whileRecording + "c.lcttraceWantsHandOver(sg.g)"
	return hook{test, "c.lcttraceHandOver(sg.g, " + o.arguments() + ", &returned)"}
}

func (o channelOp) sleep() hook {
	return hook{fmt.Sprintf("c.lcttraceSleep(%t)", o.send), "c.lcttraceQueueUp(" + o.arguments() + ")"}
}

type hook struct{ test, call string }

func (h hook) inline() string { return fmt.Sprintf("if %s { %s }; ", h.test, h.call) }

// apart spells h with a copy of the rest of its operation, so that the usual one has nothing to report.
func (h hook) apart(rest, results string) string {
	h.call = fmt.Sprintf("var returned lcttraceReturn; %s; %s; returned.report(); return %s", h.call, rest, results)
	return h.inline()
}
