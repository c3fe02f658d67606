package input

import (
	"bytes"
	"errors"
	"slices"

	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/probe"
)

// ErrForeign matches the refusal of a text that is of no kind which was asked for. That of a damaged one it does not.
var ErrForeign = errors.New("of another kind")

// ErrMeasurement matches the refusal of a measurement where a host is wanted.
var ErrMeasurement = errors.New("this is a measurement")

type foreignError struct{ error }

func (foreignError) Is(target error) bool { return target == ErrForeign }

func (e foreignError) Unwrap() error { return e.error }

// IsBinary tells by its start that a file is no text, and of no format either.
func (r Reader) IsBinary(head []byte) bool {
	if bytes.IndexByte(head, 0) < 0 && probe.StartsPlain(head) {
		return false
	}
	_, err := r.plain(decodedHead(head))
	return err != nil
}

// IsReportHead tells by its start that sapwood wrote a file, even one that PowerShell has saved as UTF-16.
// Text for a terminal is left to Read, since other output may follow it.
func IsReportHead(head []byte) bool {
	if probe.StartsPlain(head) {
		return false
	}
	text := decodedHead(head)
	return startsAsReport(text) && !mayHoldResult(text) && !mayBeLog(text)
}

func decodedHead(head []byte) []byte {
	text, _ := textfile.Read(bytes.NewReader(head[:min(len(head), 2*reportHead)]), MaxSize) // a head is within the limits
	return text
}

// IsWholeZip reports whether a zip file of these members is an Office document or one measurement. It refuses a saved plan.
func (r Reader) IsWholeZip(members []string) (bool, error) {
	if slices.Contains(members, "tfplan") && slices.Contains(members, "tfstate") {
		return true, errors.New(`this is Terraform's own file of a plan: give the output of "terraform show -json FILE"`)
	}
	return slices.Contains(members, "[Content_Types].xml") || slices.Contains(members, "mimetype") ||
		slices.ContainsFunc(r.Formats, func(format Format) bool { return format.OwnsZip != nil && format.OwnsZip(members) }), nil
}
