// Pgzip reads logs from a slow source and compresses them into archives, and prints the blocks in a second.
//
//	healthy   the archives go to a local file
//	troubled  the pipeline's one writer sends each block by itself to a sink where every write costs a round trip
//	mended    a buffer before that sink gathers the blocks into few writes
package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/pgzip"

	"github.com/lcttrace/lcttrace/bench/programs/internal/drive"
)

const (
	blockSize        = 64 << 10
	blocksInFlight   = 8
	blocksPerArchive = 128
	bufferSize       = 1 << 20
	readTime         = 3 * time.Millisecond
	roundTrip        = 8 * time.Millisecond
)

// A remote stands for a file on another host.
type remote struct {
	file *os.File
}

func (r remote) Write(data []byte) (int, error) {
	time.Sleep(roundTrip)
	return r.file.Write(data)
}

func main() {
	drive.Main(run)
}

func run(variant drive.Variant, dir string) float64 {
	path := filepath.Join(dir, "logs.gz")
	block := logBlock()
	archives := drive.Load{Workers: 1}.Rate(func(int) { archive(variant, path, block) })
	return archives * blocksPerArchive
}

func logBlock() []byte {
	random := rand.New(rand.NewPCG(0, 0))
	var lines []byte
	for len(lines) < blockSize {
		lines = fmt.Appendf(lines, "level=info method=GET path=/orders/%d status=200\n", random.Uint32())
	}
	return lines[:blockSize]
}

func archive(variant drive.Variant, path string, block []byte) {
	file := drive.Must(os.Create(path))
	switch variant {
	case drive.Healthy:
		compress(file, block)
	case drive.Troubled:
		compress(remote{file}, block)
	case drive.Mended:
		buffer := bufio.NewWriterSize(remote{file}, bufferSize)
		compress(buffer, block)
		drive.Check(buffer.Flush())
	}
	drive.Check(file.Close())
	drive.Check(os.Remove(path))
}

func compress(sink io.Writer, block []byte) {
	zipper := drive.Must(pgzip.NewWriterLevel(sink, pgzip.BestSpeed))
	drive.Check(zipper.SetConcurrency(blockSize, blocksInFlight))
	for range blocksPerArchive {
		time.Sleep(readTime) // stands for reading the block from the source
		drive.Must(zipper.Write(block))
	}
	drive.Check(zipper.Close())
}
