// Nats has requesters ask a service through an embedded NATS server, and prints the replies in a second.
//
//	healthy   the requesters ask a queue group at an easy pace
//	troubled  one subscription, whose callback blocks for a few milliseconds, answers all 16 requesters
//	mended    a queue group of enough subscribers answers them
package main

import (
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/lcttrace/lcttrace/bench/programs/internal/drive"
)

const (
	subject    = "price"
	queue      = "pricers"
	requesters = 16
	groupSize  = 2 * requesters // the server picks a member at random, even a busy one
	lookUpTime = 4 * time.Millisecond
	timeout    = 5 * time.Second
)

var (
	easyLoad = drive.Load{Workers: requesters, Pause: 60 * time.Millisecond}
	fullLoad = drive.Load{Workers: requesters, Pause: 12 * time.Millisecond}
)

func main() {
	drive.Main(run)
}

func run(variant drive.Variant, _ string) float64 {
	broker := serve()
	defer broker.Shutdown()
	service := drive.Must(nats.Connect(broker.ClientURL()))
	defer service.Close()
	subscribe(service, variant)
	drive.Check(service.Flush())
	client := drive.Must(nats.Connect(broker.ClientURL()))
	defer client.Close()
	load := fullLoad
	if variant == drive.Healthy {
		load = easyLoad
	}
	return load.Rate(func(int) {
		drive.Must(client.Request(subject, []byte("article"), timeout))
	})
}

func serve() *server.Server {
	options := server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true}
	broker := drive.Must(server.NewServer(&options))
	broker.Start()
	if !broker.ReadyForConnections(timeout) {
		drive.Check(errors.New("the server did not start"))
	}
	return broker
}

func subscribe(service *nats.Conn, variant drive.Variant) {
	if variant == drive.Troubled {
		drive.Must(service.Subscribe(subject, answer))
		return
	}
	for range groupSize {
		drive.Must(service.QueueSubscribe(subject, queue, answer))
	}
}

func answer(request *nats.Msg) {
	time.Sleep(lookUpTime) // stands for a query of a database
	drive.Check(request.Respond(request.Data))
}
