package input

import (
	"bytes"

	"golang.org/x/text/transform"
)

// lineFeeds ends with LF the lines that CR alone ends.
type lineFeeds struct{ transform.NopResetter }

func (lineFeeds) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	size := copy(dst, src)
	for at := 0; ; {
		next := bytes.IndexByte(src[at:size], '\r')
		if next < 0 {
			break
		}
		at += next
		rest := bytes.TrimLeft(src[at:], "\r")
		if len(rest) == 0 && !atEOF && len(src)-at < 64 { // its LF may follow
			return at, at, transform.ErrShortSrc
		}
		for end := min(len(src)-len(rest), size); at < end; at++ {
			if len(rest) == 0 || rest[0] != '\n' {
				dst[at] = '\n'
			}
		}
	}
	if size < len(src) {
		err = transform.ErrShortDst
	}
	return size, size, err
}
