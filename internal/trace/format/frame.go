package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// A chunk is framed by Magic and four little-endian 32-bit words: the version,
// the body's length, the body's checksum and the checksum of all that.
const (
	Magic     = "\x89LCT\r\n\x1a\n"
	FrameSize = len(Magic) + 16
)

// A VersionError reports an intact chunk of a format that is too new.
type VersionError uint32

func (v VersionError) Error() string {
	const text = "trace format version %d is newer than this lcttrace reads (%d): upgrade lcttrace"
	return fmt.Sprintf(text, uint32(v), Version)
}

// Append encodes c at the end of buf.
func Append(buf []byte, c *Chunk) []byte {
	start := len(buf)
	buf = append(buf, Magic...)
	buf = append(buf, make([]byte, FrameSize-len(Magic))...)
	buf = appendBody(buf, c)
	Seal(buf[start:], Version)
	return buf
}

// Seal fills in the words of the frame with which chunk begins.
func Seal(chunk []byte, version uint32) {
	words := chunk[len(Magic):]
	body := chunk[FrameSize:]
	binary.LittleEndian.PutUint32(words, version)
	binary.LittleEndian.PutUint32(words[4:], uint32(len(body)))
	binary.LittleEndian.PutUint32(words[8:], crc32.ChecksumIEEE(body))
	binary.LittleEndian.PutUint32(words[12:], crc32.ChecksumIEEE(chunk[:FrameSize-4]))
}

// BodySize checks a frame, which begins with Magic, and returns the length of the
// body that follows it.
func BodySize(frame []byte) (int, error) {
	words := frame[len(Magic):]
	version := binary.LittleEndian.Uint32(words)
	size := binary.LittleEndian.Uint32(words[4:])
	switch {
	case binary.LittleEndian.Uint32(words[12:]) != crc32.ChecksumIEEE(frame[:FrameSize-4]):
		return 0, errors.New("chunk frame fails its checksum")
	case version > Version:
		return 0, VersionError(version)
	case version == 0:
		return 0, errors.New("chunk has format version 0")
	case size > MaxChunkBytes:
		return 0, fmt.Errorf("chunk of %d bytes is over the limit of %d", size, MaxChunkBytes)
	}
	return int(size), nil
}

// Decode reads a whole chunk, whose frame has passed [BodySize], into c, and
// validates it. It reuses c's memory and keeps none of data.
func Decode(data []byte, c *Chunk) error {
	body := data[FrameSize:]
	if binary.LittleEndian.Uint32(data[len(Magic)+8:]) != crc32.ChecksumIEEE(body) {
		return errors.New("chunk fails its checksum")
	}
	c.Reset()
	c.Header = Header{}
	c.Events = c.Events[:0]
	c.Skipped = Skipped{}
	c.Facts = nil
	c.Classes = nil
	c.Omissions = nil
	decode := decodeBody
	if binary.LittleEndian.Uint32(data[len(Magic):]) == 1 {
		decode = decodeVersion1
	}
	if err := decode(body, c); err != nil {
		return err
	}
	return c.Validate()
}
