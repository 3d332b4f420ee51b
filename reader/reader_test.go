package reader_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/reader"
)

// threeChunks returns chunks that use every table.
func threeChunks(t testing.TB) (chunks []string) {
	text := strings.Repeat(`chunk start=0
		process name=app pid=7
		goroutine 2 label:tenant=blue creator=main.main:3
		1ms contend lock=main.mu g=2 stack=main.get:5,main.main:9 read
		2ms mark text=phase
		3ms release lock=main.mu g=1 stack=main.put:7
		4ms enter lock=main.mu g=2 read value=12
		`, 3)
	Check(t, Parse(t, text).Each(func(c *format.Chunk) { chunks = append(chunks, string(format.Append(nil, c))) }))
	return chunks
}

// read returns the chunks, encoded again, the offsets of damage and the final error.
func read(src io.Reader) (chunks []string, damage []int64, err error) {
	for r := reader.NewReader(src); ; {
		c, err := r.Next()
		d, skipped := errors.AsType[*reader.DamageError](err)
		switch {
		case skipped:
			damage = append(damage, d.Offset)
		case errors.Is(err, io.EOF):
			return chunks, damage, nil
		case err != nil:
			return chunks, damage, err
		default:
			chunks = append(chunks, string(format.Append(nil, c)))
		}
	}
}

func zip(data string) string {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, _ = io.WriteString(z, data)
	z.Close()
	return out.String()
}

func TestAFlipCostsOneChunk(t *testing.T) {
	whole := threeChunks(t)
	start := 0
	for n, chunk := range whole {
		for i := range len(chunk) * 8 {
			data := []byte(strings.Join(whole, ""))
			data[start+i/8] ^= 1 << (i % 8)
			chunks, damage, err := read(bytes.NewReader(data))
			if err != nil || !slices.Equal(chunks, slices.Delete(slices.Clone(whole), n, n+1)) ||
				!slices.Equal(damage, []int64{int64(start)}) {
				t.Fatalf("bit %d of chunk %d: %d chunks, damage at %v, %v", i, n, len(chunks), damage, err)
			}
		}
		start += len(chunk)
	}
}

func TestACutCostsOneChunk(t *testing.T) {
	whole := threeChunks(t)
	for cut := 1; cut < len(whole[1]); cut++ {
		for _, rest := range [][]string{nil, whole[2:]} { // as when a restart appends
			chunks, damage, err := read(strings.NewReader(whole[0] + whole[1][:cut] + strings.Join(rest, "")))
			if err != nil || !slices.Equal(chunks, append(whole[:1:1], rest...)) ||
				!slices.Equal(damage, []int64{int64(len(whole[0]))}) {
				t.Fatalf("cut at %d: %d chunks, damage at %v, %v", cut, len(chunks), damage, err)
			}
		}
	}
}

func TestDamagedGzipIsNeverSilent(t *testing.T) {
	whole := threeChunks(t)
	zipped := zip(strings.Join(whole, ""))
	for i := 1; i < len(zipped); i++ {
		for _, data := range []string{zipped[:i], zipped[:i] + string([]byte{^zipped[i]}) + zipped[i+1:]} {
			chunks, damage, err := read(strings.NewReader(data))
			invented := slices.ContainsFunc(chunks, func(c string) bool { return !slices.Contains(whole, c) })
			if invented || err == nil && damage == nil && !slices.Equal(chunks, whole) {
				t.Fatalf("byte %d: %d chunks, damage at %v, %v", i, len(chunks), damage, err)
			}
		}
	}
}

func TestContainers(t *testing.T) {
	whole := threeChunks(t)
	plain := strings.Join(whole, "")
	for name, src := range map[string]io.Reader{
		"a byte at a time":     iotest.OneByteReader(strings.NewReader(plain)),
		"gzipped":              strings.NewReader(zip(plain)),
		"gzipped, then joined": strings.NewReader(zip(whole[0]) + zip(whole[1]+whole[2])),
	} {
		chunks, damage, err := read(src)
		Check(t, err)
		Equal(t, name, chunks, whole)
		Equal(t, "damage", damage, nil)
	}
}

func TestRefusals(t *testing.T) {
	newer := []byte(threeChunks(t)[0])
	format.Seal(newer, format.Version+1)
	for why, src := range map[string]io.Reader{
		"empty":                 strings.NewReader(""),
		"not an lcttrace trace": strings.NewReader("package main"),
		"upgrade lcttrace":      bytes.NewReader(newer),
		"timeout":               iotest.ErrReader(iotest.ErrTimeout),
	} {
		_, _, err := read(src)
		Fails(t, err, why)
	}
}

func FuzzReader(f *testing.F) {
	chunk := threeChunks(f)[0]
	old := Read(f, Path("testdata/v1.lct"))
	oldSize, err := format.BodySize(old)
	Check(f, err)
	f.Add([]byte(chunk), uint32(0))
	f.Add([]byte(zip(chunk)), uint32(0))
	f.Add(old[format.FrameSize:][:oldSize], uint32(1))
	f.Add([]byte(chunk[format.FrameSize:]), uint32(2))
	f.Add(fromTheFuture()[format.FrameSize:], uint32(2))
	f.Fuzz(func(t *testing.T, data []byte, version uint32) {
		if version != 0 { // or the checksum would hide the decoder
			data = sealed(1+(version-1)%format.Version, data)
		}
		chunks, _, _ := read(bytes.NewReader(data))
		for i, chunk := range chunks {
			again, _, err := read(strings.NewReader(chunk))
			Check(t, err)
			Equal(t, fmt.Sprint("chunk ", i, ", read again"), again, []string{chunk})
			Trace(chunk).Rows(t, "lock,root")
		}
	})
}
