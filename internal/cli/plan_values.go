package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sapwood/internal/base/units"
	"sapwood/internal/plan/grow"
)

// parsedFlag is a flag whose value a function reads.
type parsedFlag[T any] struct {
	target     *T
	text, kind string
	parse      func(string) (T, error)
}

// newParsedFlag starts with the value of text, unless that is empty.
func newParsedFlag[T any](target *T, kind, text string, parse func(string) (T, error)) *parsedFlag[T] {
	if text != "" {
		*target, _ = parse(text)
	}
	return &parsedFlag[T]{target, text, kind, parse}
}

func (f *parsedFlag[T]) String() string { return f.text }

func (f *parsedFlag[T]) Type() string { return f.kind }

func (f *parsedFlag[T]) Set(text string) (err error) {
	f.text = text
	*f.target, err = f.parse(strings.TrimSpace(text))
	return err
}

// largestPlannedSize is more than any VM's disks hold together.
const largestPlannedSize = 8192 * units.TiB

func parsePlannedSize(text string) (units.Bytes, error) {
	size, err := units.ParseBytes(text)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%q is no size: write it like 500GiB or 1.5TiB", text)
	case size < units.GiB:
		return 0, fmt.Errorf("%s is less than 1 GiB: give the size with its unit, as in 500GiB or 1.5TiB", size)
	case size > largestPlannedSize:
		return 0, fmt.Errorf("%s is more than any VM holds", size)
	}
	return size, nil
}

func parseAmount(text string) (grow.Amount, error) {
	text, added := strings.CutPrefix(text, "+")
	size, err := parsePlannedSize(text)
	return grow.Amount{Size: size, Added: added}, err
}

// plannedNumber takes commas between thousands, but not 22.500, which may mean either.
var (
	plannedNumber   = regexp.MustCompile(`^(?:\d{1,9}|[1-9]\d{0,2}(?:,\d{3}){1,2})(?:\.\d+)?$`)
	ambiguousNumber = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
)

func parsePlannedNumber(text string) (float64, error) {
	digits, thousands := strings.CutSuffix(strings.ToLower(text), "k")
	if !plannedNumber.MatchString(digits) || ambiguousNumber.MatchString(digits) {
		return 0, errors.New("write a plain number without a unit, as in 22500 or 2.5")
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
	if thousands {
		number *= 1000
	}
	return number, err
}

func parsePlannedIOPS(text string) (units.IOPS, error) {
	number, err := parsePlannedNumber(text)
	return units.IOPS(number), err
}

func parsePlannedMiBps(text string) (units.Throughput, error) {
	number, err := parsePlannedNumber(text)
	return units.Throughput(number) * units.MiBps, err
}

func parsePlannedSpeed(text string) (units.Throughput, error) {
	speed, err := parsePlannedMiBps(text)
	if err == nil && speed == 0 {
		err = errors.New("a speed must be above 0")
	}
	return speed, err
}

func parsePercent(text string) (float64, error) {
	digits, marked := strings.CutSuffix(text, "%")
	number, err := parsePlannedNumber(strings.TrimSpace(digits))
	if err != nil || number > 1000 || !marked && number != float64(int(number)) {
		return 0, errors.New("write a percentage from 0 to 1000, as in 30%")
	}
	return number / 100, nil
}

func parsePlannedTime(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.Replace(strings.ReplaceAll(strings.ToLower(text), " ", ""), "min", "m", 1))
	if err != nil || duration < 0 || duration > 365*24*time.Hour {
		return 0, errors.New("write a time with its unit, as in 1ms, 15m or 2h")
	}
	return duration, nil
}
