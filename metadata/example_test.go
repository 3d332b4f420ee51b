package metadata_test

import (
	"fmt"

	"github.com/lcttrace/lcttrace/metadata"
)

func ExampleBuilder() {
	var tables metadata.Tables
	var b metadata.Builder
	b.Reset(&tables)
	for _, name := range []string{"main.get", "main.put", "main.get"} {
		fmt.Println(b.Function(metadata.Function{Name: name}))
	}
	fmt.Println(tables.Functions[2].Name)
	// Output:
	// 1
	// 2
	// 1
	// main.put
}

func ExamplePackageOf() {
	fmt.Println(metadata.PackageOf("github.com/nats-io/nats%2ego.(*Conn).Flush"))
	fmt.Println(metadata.PackageOf("slices.Sort[go.shape.net/url.URL]"))
	// Output:
	// github.com/nats-io/nats.go
	// slices
}
