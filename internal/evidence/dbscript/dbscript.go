// Package dbscript writes the read-only scripts of "sapwood sql". Each is a list
// of sections that print the rows which package tagged reads. They export raw
// counters and bit masks; the arithmetic is done in Go.
package dbscript

import (
	"cmp"
	"fmt"
	"strings"

	"sapwood/internal/evidence/parse/tagged"
	"sapwood/internal/model/stack"
)

// Script is the questions for one database product.
type Script struct {
	// Product names the database on the command line and in the output.
	Product string
	// Usage opens the script as comments: how to run it, and with which rights.
	Usage    []string
	Client   Client
	Dialect  Dialect
	Sections []Section
}

// Client says how a script is run on a live host. Its arguments are plain words, safe in a shell.
type Client struct {
	// Owners are the accounts that may own a system. The first that exists runs the client.
	Owners func(sid string) []string
	// Commands are tried in turn, with the script as their input. key names the stored login.
	Commands func(sid, tenant, key string) []string
	// StoreLogin tells the user how to store that login. It is empty where the owner needs none.
	StoreLogin []string
}

// Dialect is what differs between the products' SQL and clients.
type Dialect struct {
	// Setup and Finish are the client's own commands, before and after the queries.
	Setup, Finish string
	// NoTable ends a SELECT that reads no table, as in " from dual".
	NoTable string
	// Terminator ends a statement, so that an error costs that statement alone.
	Terminator string
	// Pause is the statement that waits between two samples.
	Pause string
	// Number and Text are formats that turn an expression into text, and NULL into "".
	Number, Text string
	// EachDatabase repeats a query for each database of the server.
	EachDatabase func(query string) string
}

// DatabaseName stands for each database in a Section with InEachDatabase.
const DatabaseName = "{db}"

// Section is one query.
type Section struct {
	Name string
	// Purpose tells the person who reviews the script why it asks.
	Purpose string
	// Columns end with the one that may hold any text, the separator included.
	Columns []Column
	// From is all that follows the select list, or empty if no table is read.
	From           string
	InEachDatabase bool
	AfterPause     bool
}

// Column is one value of a row.
type Column struct {
	Name, Expression string
	numeric          bool
}

// Number is a column of whole numbers.
func Number(name, expression string) Column { return Column{name, expression, true} }

// Text is a column of text.
func Text(name, expression string) Column { return Column{name, expression, false} }

// OneOf is the condition that a value is among the names.
func OneOf(names ...string) string { return "in (\n  '" + strings.Join(names, "',\n  '") + "')" }

// String is the text to hand to the vendor's client.
func (s Script) String() string {
	var text strings.Builder
	for _, line := range s.Usage {
		fmt.Fprintln(&text, strings.TrimSpace("-- "+line))
	}
	if s.Dialect.Setup != "" {
		fmt.Fprintln(&text, s.Dialect.Setup)
	}
	names := make([]string, len(s.Sections))
	for i, section := range s.Sections {
		names[i] = section.Name
	}
	text.WriteString(s.marker("begin", s.Product, strings.Join(names, ",")))
	for _, section := range s.Sections {
		columns := make([]string, len(section.Columns))
		for i, column := range section.Columns {
			columns[i] = column.Name
		}
		fmt.Fprintf(&text, "\n-- %s\n", section.Purpose)
		if section.AfterPause {
			fmt.Fprintln(&text, s.Dialect.Pause+s.Dialect.Terminator)
		}
		text.WriteString(s.marker("section", section.Name, strings.Join(columns, ",")))
		text.WriteString(s.query(section) + s.Dialect.Terminator + "\n")
		text.WriteString(s.marker("end", section.Name))
	}
	if s.Dialect.Finish != "" {
		fmt.Fprintln(&text, s.Dialect.Finish)
	}
	return text.String()
}

func (s Script) marker(fields ...string) string {
	row := tagged.Tag + tagged.Separator + strings.Join(fields, tagged.Separator) + tagged.EndMark
	return "select '" + row + "' as line" + s.Dialect.NoTable + s.Dialect.Terminator + "\n"
}

func (s Script) query(section Section) string {
	query := "select '" + tagged.Tag + tagged.Separator + "row'"
	for _, column := range section.Columns {
		format := s.Dialect.Text
		if column.numeric {
			format = s.Dialect.Number
		}
		query += "\n  || '" + tagged.Separator + "' || " + fmt.Sprintf(format, column.Expression)
	}
	query += "\n  || '" + tagged.EndMark + "' as line"
	if section.From == "" {
		query += s.Dialect.NoTable
	} else {
		query += "\n" + section.From
	}
	if section.InEachDatabase {
		return s.Dialect.EachDatabase(query)
	}
	return query
}

// SectionFact is a section's rows: known if they are all there.
func SectionFact[T any](value T, problem, section, origin string) stack.Fact[T] {
	if problem != "" {
		return stack.Fact[T]{Value: value, Origin: "section " + section + " of the script: " + problem}
	}
	return stack.Seen(value, origin)
}

// OnlyRow reads a section that has one row, which is then all of it.
func OnlyRow[T any](output *tagged.Output, section string, convert func(*tagged.Row) T) (value T, problem string) {
	rows, problem := tagged.Rows(output, section, convert)
	if len(rows) == 0 {
		return value, cmp.Or(problem, "it has no row")
	}
	return rows[0], ""
}

// FilledRows reads a section that a running server never leaves empty.
func FilledRows[T any](output *tagged.Output, section string, convert func(*tagged.Row) T) ([]T, string) {
	rows, problem := tagged.Rows(output, section, convert)
	if len(rows) == 0 {
		problem = cmp.Or(problem, "it has no row, as when the login lacks a right")
	}
	return rows, problem
}
