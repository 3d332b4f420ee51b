// Package instrument builds programs whose every sync lock calls the recorder.
//
// It keeps a shadow of the user's GOROOT in the cache directory. In the shadow a
// few lines are edited, as edits.go lists, and the recorder is a part of the
// standard library, so no go.mod is involved. An overlay makes each main package
// import it. It keeps these invariants:
//
//  1. No file of the shadow is ever opened for writing once it exists: most are
//     hard links, and a write would go through to the real GOROOT.
//  2. A shadow appears whole, by a rename, under a name that covers everything
//     that went into it. So concurrent commands need no lock.
//  3. An edit keeps its file's line numbers, so tracebacks read as usual.
//  4. An edit that does not match exactly refuses the toolchain. One that does not fit
//     a dependency is left out, and both the build and every trace say so.
package instrument
