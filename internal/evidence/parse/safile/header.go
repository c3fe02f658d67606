package safile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

// The first two numbers of a file are sysstat's, and that of its format.
const (
	sysstatMagic = 0xd596
	format2171   = 0x2171 // 9.1.6 to 10.2
	format2173   = 0x2173 // 10.3.1 to 11.6
	format2175   = 0x2175 // from 11.7.1
)

// No file of sysstat's comes near these.
const (
	maxActivities = 256
	maxStructure  = 8 << 10
	maxItems      = 1 << 20
)

const (
	diskActivity = 11
	nameLength   = 65
)

var errDamaged = errors.New("a size or count in it is impossible")

// shape counts a structure's fields of each width. They follow each other in
// this order, and a long takes eight bytes on any machine.
type shape struct{ longLongs, longs, ints int }

func (s shape) size() int { return 8*(s.longLongs+s.longs) + 4*s.ints }

// activity is one kind of statistics that each record holds.
type activity struct {
	id, version int
	// items times parts is the number of its structures. If counted, each record states its own items.
	items, parts, size int
	counted            bool
	shape              shape
}

// file reads the structures of one file. After a failure it gives zeros, and keeps the first error.
type file struct {
	text   *bufio.Reader
	order  binary.ByteOrder
	format uint16
	err    error
	buffer []byte

	host       string
	longIs32   bool
	activities []activity
	// recordSize and record describe the head of each record.
	recordSize int
	record     shape
	// volatile counts the activities whose items format 2173 states anew after a restart.
	volatile int
	// begun is when the file was, in seconds since 1970, and day that day of the month on the host's clock.
	begun int64
	day   int
	// zone is that of the last record, and offset its seconds east of UTC.
	zone   *time.Location
	offset int
}

func (f *file) require(sound bool) bool {
	if !sound && f.err == nil {
		f.err = errDamaged
	}
	return f.err == nil
}

// take's result holds until the next call, and has maxStructure bytes so that no offset is out of range.
func (f *file) take(size int) []byte {
	if f.buffer == nil {
		f.buffer = make([]byte, maxStructure+8*nameLength)
	}
	if f.require(size >= 0 && size <= maxStructure) {
		if _, f.err = io.ReadFull(f.text, f.buffer[:size]); errors.Is(f.err, io.EOF) {
			f.err = io.ErrUnexpectedEOF
		}
	}
	if f.err != nil {
		clear(f.buffer)
	}
	return f.buffer
}

func (f *file) skip(count, size int) {
	if f.require(count >= 0 && count <= maxItems && size >= 0 && size <= maxStructure && int64(count)*int64(size) < 1<<30) {
		if _, f.err = f.text.Discard(count * size); errors.Is(f.err, io.EOF) {
			f.err = io.ErrUnexpectedEOF
		}
	}
}

func (f *file) intAt(from []byte, at int) int { return int(int32(f.order.Uint32(from[at:]))) }

func (f *file) longAt(from []byte, at int) uint64 {
	if f.longIs32 {
		return uint64(f.order.Uint32(from[at:]))
	}
	return f.order.Uint64(from[at:])
}

// shapeAt gives no fields for an impossible shape.
func (f *file) shapeAt(from []byte, at, size int) shape {
	s := shape{f.intAt(from, at), f.intAt(from, at+4), f.intAt(from, at+8)}
	if !f.require(min(s.longLongs, s.longs, s.ints) >= 0 && max(s.longLongs, s.longs, s.ints, size) <= maxStructure && s.size() <= size) {
		return shape{}
	}
	return s
}

func orderOf(head []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(head) >= 8 && order.Uint16(head) == sysstatMagic && order.Uint16(head[2:])>>8 == format2175>>8 {
			return order
		}
	}
	return nil
}

func (f *file) readHeader() error {
	head := f.take(8)
	if f.order = orderOf(head); f.order == nil {
		return errors.New("this is no data file of sysstat")
	}
	version := fmt.Sprintf("%d.%d.%d", head[4], head[5], head[6])
	const restOfMagic, header2171 = 68, 280
	switch f.format = f.order.Uint16(head[2:]); f.format {
	case format2171:
		header := f.take(header2171)
		f.takeNames(header[15:])
		f.begun, f.day = int64(f.longAt(header, 0)), int(header[12])
		f.readActivities(f.intAt(header, 8), 20)
	case format2173:
		header := f.take(f.intAt(f.take(restOfMagic), 0))
		f.takeNames(header[23:])
		f.begun, f.day = int64(f.longAt(header, 0)), int(header[20])
		f.volatile = f.intAt(header, 16)
		f.readActivities(f.intAt(header, 12), 20)
	case format2175:
		magic := f.take(restOfMagic)
		size := f.intAt(magic, 0)
		f.readDescribed(size, f.shapeAt(magic, 8, size))
	default:
		return fmt.Errorf(`this file of sysstat %s has a format that sapwood does not read: give what "sar -d -p -f FILE" prints on its host`, version)
	}
	switch {
	case errors.Is(f.err, io.ErrUnexpectedEOF):
		return errors.New("this file of sysstat is cut short within its header")
	case f.err != nil:
		return fmt.Errorf("this file of sysstat %s is damaged: %w", version, f.err)
	}
	return nil
}

// takeNames reads the size of a long, which the system's name and the host's follow.
func (f *file) takeNames(from []byte) {
	name, _, _ := bytes.Cut(from[1+nameLength:1+2*nameLength], []byte{0})
	f.longIs32, f.host = from[0] == 4, string(bytes.ToValidUTF8(name, nil))
}

// readDescribed reads the header of the format that states each structure's size and shape.
func (f *file) readDescribed(size int, own shape) {
	header := f.take(size)
	if !f.require(own.ints >= 11) {
		return
	}
	ints := header[own.size()-4*own.ints:]
	f.takeNames(header[own.size()+2:])
	f.begun, f.day = int64(f.order.Uint64(header)), int(header[own.size()])
	f.recordSize = f.intAt(ints, 40)
	f.record = f.shapeAt(ints, 24, f.recordSize)
	extras, activitySize := own.ints > 11 && f.intAt(ints, 44) != 0, f.intAt(ints, 36)
	f.require(f.record.longLongs >= 2 && f.record.size()+4 <= f.recordSize && activitySize >= 36)
	if f.readActivities(f.intAt(ints, 4), activitySize); extras {
		f.skipExtras()
	}
}

func (f *file) readActivities(count, size int) {
	for i := 0; i < count && f.require(count <= maxActivities); i++ {
		from := f.take(size)
		a := activity{id: f.intAt(from, 0), version: f.intAt(from, 4), items: f.intAt(from, 8), parts: f.intAt(from, 12), size: f.intAt(from, 16)}
		if f.format == format2175 {
			a.counted, a.size = f.intAt(from, 16) != 0, f.intAt(from, 20)
			a.shape = f.shapeAt(from, 24, a.size)
		}
		f.require(a.items >= 0 && a.items <= maxItems && a.parts > 0 && a.parts <= maxStructure && a.size > 0)
		f.activities = append(f.activities, a)
	}
}

// skipExtras passes the structures that later releases may add.
func (f *file) skipExtras() {
	for more := true; more && f.err == nil; {
		description := f.take(24)
		more = f.intAt(description, 8) != 0
		f.skip(f.intAt(description, 0), f.intAt(description, 4))
	}
}
