package report

import (
	"io"

	"sapwood/internal/check"
)

// Formats names the forms of a result, the default first.
var Formats = []string{"text", "json"}

// Write writes a result in one of Formats.
func Write(w io.Writer, format string, result check.Result) error {
	if format == "json" {
		return JSON(w, result)
	}
	return Text(w, result)
}
