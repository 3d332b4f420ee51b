// This file is added to package database/sql by lcttrace. The edits in edits.go call it.

package sql

import (
	"runtime"
	"unsafe"
)

func (db *DB) lcttraceID() *int32 { return (*int32)(unsafe.Pointer(&db.connRequests)) }

// lcttraceWait comes before the select that waits for a connection.
func (db *DB) lcttraceWait() { runtime.LcttraceJoin(db.lcttraceID(), runtime.LcttraceDatabase) }

// lcttraceTake notes that dc is taken into use. db.mu must be held, here and below.
func (db *DB) lcttraceTake(dc *driverConn) { dc.lcttraceTaken = runtime.LcttraceTaken(db.lcttraceID()) }

func (db *DB) lcttraceReturn(dc *driverConn) {
	runtime.LcttraceReturn(db.lcttraceID(), runtime.LcttraceDatabase, dc.lcttraceTaken, db.connRequests.Len() > 0)
}
