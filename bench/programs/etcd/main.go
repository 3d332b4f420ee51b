// Etcd has clients put keys into an embedded etcd server over gRPC, and prints the puts in a second.
//
//	healthy   a few clients at an easy pace, and no job
//	troubled  a job keeps the backend's batch lock over a slow export, for half of the time
//	mended    the job gives the lock up before it exports
package main

import (
	"context"
	"net/url"
	"strconv"
	"sync"
	"time"

	client "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/storage/backend"
	"go.etcd.io/etcd/server/v3/storage/schema"

	"github.com/lcttrace/lcttrace/bench/programs/internal/drive"
)

const (
	exportTime  = 100 * time.Millisecond
	restTime    = exportTime
	heartbeatMs = 10 // a tenth of the default, so that the election at the start is short
	electionMs  = 10 * heartbeatMs
)

var (
	easyLoad = drive.Load{Workers: 4, Pause: 10 * time.Millisecond}
	fullLoad = drive.Load{Workers: 8} // each sends again as soon as it is answered
)

func main() {
	drive.Main(run)
}

func run(variant drive.Variant, dir string) float64 {
	server := serve(dir)
	defer server.Close()
	address := server.Clients[0].Addr().String()
	kv := drive.Must(client.New(client.Config{Endpoints: []string{address}}))
	defer func() { drive.Check(kv.Close()) }()
	put := func(worker int) {
		drive.Must(kv.Put(context.Background(), strconv.Itoa(worker), "value"))
	}
	put(0) // connects
	if variant == drive.Healthy {
		return easyLoad.Rate(put)
	}
	job := exportUnderLock
	if variant == drive.Mended {
		job = exportAfterLock
	}
	stop := repeat(job, server.Server.Backend().BatchTx())
	defer stop()
	return fullLoad.Rate(put)
}

func serve(dir string) *embed.Etcd {
	loopback := []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	config := embed.NewConfig()
	config.Dir = dir
	config.LogLevel = "fatal"
	config.UnsafeNoFsync = true
	config.TickMs = heartbeatMs
	config.ElectionMs = electionMs
	config.ListenPeerUrls = loopback
	config.ListenClientUrls = loopback
	config.AdvertisePeerUrls = loopback
	config.AdvertiseClientUrls = loopback
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	server := drive.Must(embed.StartEtcd(config))
	<-server.Server.ReadyNotify()
	return server
}

// repeat runs the job after each rest, until it is stopped.
func repeat(job func(backend.BatchTx), tx backend.BatchTx) (stop func()) {
	done := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(restTime):
				job(tx)
			}
		}
	})
	return func() {
		close(done)
		group.Wait()
	}
}

func exportUnderLock(tx backend.BatchTx) {
	tx.LockOutsideApply()
	index, _ := schema.UnsafeReadConsistentIndex(tx)
	export(index)
	tx.Unlock()
}

func exportAfterLock(tx backend.BatchTx) {
	tx.LockOutsideApply()
	index, _ := schema.UnsafeReadConsistentIndex(tx)
	tx.Unlock()
	export(index)
}

// export stands for telling a slow backup service how far the store has come.
func export(index uint64) {
	time.Sleep(exportTime)
}
