package awr

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxCells is far above the widest table.
const maxCells = 200

// htmlScanner streams tokens, since a tree of a large report takes gigabytes.
type htmlScanner struct {
	reader *reader
	// heads is the last row of headings; row takes the rows under it.
	heads []string
	row   func([]string)
	cells []string
	cell  []byte
	// inLink covers the report's lists of contents, which repeat the titles.
	inCell, inLink, hasData bool
}

func scanHTML(text []byte, r *reader) {
	scanner := htmlScanner{reader: r}
	tokens := html.NewTokenizer(bytes.NewReader(text))
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			// A cell that was not closed may be cut, and is left out.
			scanner.inCell = false
			scanner.endRow()
			return
		case html.TextToken:
			scanner.text(tokens.Text())
		case html.StartTagToken, html.EndTagToken:
			name, _ := tokens.TagName()
			scanner.tag(atom.Lookup(name), kind == html.StartTagToken)
		default:
		}
	}
}

func (s *htmlScanner) text(text []byte) {
	switch {
	case s.inCell:
		s.cell = append(s.cell, text[:min(len(text), maxLine-len(s.cell))]...)
	case !s.inLink:
		s.reader.prose(singleSpaced(text[:min(len(text), maxLine)]))
	}
}

func (s *htmlScanner) tag(name atom.Atom, opens bool) {
	switch name {
	case atom.A:
		s.inLink = opens
	case atom.Td, atom.Th:
		s.endCell()
		s.inCell = opens
		s.hasData = s.hasData || opens && name == atom.Td && (s.heads != nil || len(s.cells) > 0 || s.row != nil)
	case atom.Tr:
		s.endRow()
	case atom.Table:
		s.endRow()
		s.heads, s.row, s.inLink = nil, nil, false
		if !opens {
			s.reader.endTable()
		}
	default:
		s.inLink = false
	}
}

func (s *htmlScanner) endCell() {
	if s.inCell && len(s.cells) < maxCells {
		s.cells = append(s.cells, singleSpaced(s.cell))
	}
	s.cell, s.inCell = s.cell[:0], false
}

func (s *htmlScanner) endRow() {
	s.endCell()
	cells, hasData := s.cells, s.hasData
	s.cells, s.hasData = nil, false
	switch {
	case len(cells) == 0:
	case !hasData:
		s.heads, s.row = cells, s.reader.table(cells)
	case strings.HasSuffix(cells[0], ":"):
		line := strings.Join(cells, " ")
		s.reader.labelled(strings.TrimSuffix(cells[0], ":"), strings.Fields(line[len(cells[0]):]))
		s.reader.blockSize(line)
	case s.row != nil:
		s.row(append(cells, make([]string, max(len(s.heads)-len(cells), 0))...))
	}
}

func singleSpaced(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }
