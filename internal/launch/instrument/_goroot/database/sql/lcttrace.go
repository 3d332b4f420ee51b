// This file is added to package database/sql by lcttrace. The edits in edits.go call it.

package sql

import (
	"internal/runtime/sample"
	"runtime"
	"unsafe"
)

type (
	lcttraceStamp  = sample.Time
	lcttraceOpener = runtime.LcttraceOpener
	lcttraceLoans  = runtime.LcttraceLoans
	lcttraceLoan   = runtime.LcttraceLoan
)

func (db *DB) lcttracePool() runtime.LcttracePool {
	return runtime.LcttracePool{Queue: unsafe.Pointer(&db.lcttrace), Kind: sample.Database}
}

// lcttraceGot runs as the caller returns from asking for a connection, and has *dc or nil.
func (db *DB) lcttraceGot(dc **driverConn) {
	if *dc != nil {
		db.lcttracePool().Ask(1, false)
		(*dc).lcttraceLoan.Note()
	}
}

// lcttraceWait comes before the select that waits for a connection. db.mu must be held, here and below.
func (db *DB) lcttraceWait() { db.lcttracePool().Ask(int64(db.numOpen), true) }

// lcttraceTake notes that dc is taken into use.
func (db *DB) lcttraceTake(dc *driverConn) {
	dc.lcttraceTaken = db.lcttracePool().Stamp()
	if dc.lcttraceLoan == nil {
		dc.lcttraceLoan = db.lcttrace.Take()
	}
}

func (db *DB) lcttraceReturn(dc *driverConn) {
	db.lcttracePool().GiveBack(1, dc.lcttraceTaken, db.connRequests.Len() > 0)
	db.lcttraceEndLoan(dc)
}

// lcttraceEndLoan also comes as dc is closed, which it may be without having been given back.
func (db *DB) lcttraceEndLoan(dc *driverConn) {
	if dc.lcttraceLoan != nil {
		db.lcttrace.Return(dc.lcttraceLoan)
		dc.lcttraceLoan = nil
	}
}
