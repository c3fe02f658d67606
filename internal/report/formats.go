package report

import (
	"errors"
	"io"
	"os"

	"github.com/mattn/go-isatty"

	"sapwood/internal/judge/check"
)

// Formats names the forms of a result, the default first. "full" is text with
// every host whole, however many there are.
var Formats = []string{"text", "full", "json", "html", "xlsx", "csv"}

// fewHosts is how many hosts a person reads one by one.
const fewHosts = 3

// Write writes a result in one of Formats.
func Write(w io.Writer, format string, result check.Result) error {
	switch format {
	case "json":
		return JSON(w, result)
	case "html":
		return HTML(w, result)
	case "csv":
		return CSV(w, result)
	case "xlsx":
		if file, ok := w.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
			return errors.New("a workbook cannot be shown on a terminal: add -o report.xlsx")
		}
		return XLSX(w, result)
	case "text":
		if len(result.Hosts) > fewHosts {
			return LandscapeText(w, result)
		}
	}
	return Text(w, result)
}
