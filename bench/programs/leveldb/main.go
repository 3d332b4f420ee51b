// Leveldb has importers fetch pages of records and store them in goleveldb, and prints the pages in a second.
// Each page is stored in a transaction, and goleveldb lets only one be open at a time.
//
//	healthy   one importer, which fetches a page before it opens the transaction
//	troubled  each of several importers keeps its transaction open over the slow fetch
//	mended    each fetches its page before it opens the transaction
package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/opt"

	"github.com/lcttrace/lcttrace/bench/programs/internal/drive"
)

const (
	importers      = 5
	recordsPerPage = 50
	recordSize     = 100
	fetchTime      = 20 * time.Millisecond
)

func main() {
	drive.Main(run)
}

func run(variant drive.Variant, dir string) float64 {
	db := drive.Must(leveldb.OpenFile(dir, &opt.Options{NoSync: true}))
	defer func() { drive.Check(db.Close()) }()
	load := drive.Load{Workers: importers}
	importPage := fetchBeforeTransaction
	switch variant {
	case drive.Healthy:
		load.Workers = 1
	case drive.Troubled:
		importPage = fetchInTransaction
	}
	return load.Rate(func(feed int) { importPage(db, feed) })
}

func fetchInTransaction(db *leveldb.DB, feed int) {
	transaction := drive.Must(db.OpenTransaction())
	page := fetch(feed)
	store(transaction, page)
}

func fetchBeforeTransaction(db *leveldb.DB, feed int) {
	page := fetch(feed)
	transaction := drive.Must(db.OpenTransaction())
	store(transaction, page)
}

// fetch stands for asking a remote service for the latest records of a feed.
func fetch(feed int) *leveldb.Batch {
	time.Sleep(fetchTime)
	value := []byte(strings.Repeat("x", recordSize))
	page := new(leveldb.Batch)
	for record := range recordsPerPage {
		key := fmt.Appendf(nil, "%d/%d", feed, record)
		page.Put(key, value)
	}
	return page
}

func store(transaction *leveldb.Transaction, page *leveldb.Batch) {
	drive.Check(transaction.Write(page, nil))
	drive.Check(transaction.Commit())
}
