package trend

import (
	"slices"
	"time"

	"sapwood/internal/base/lists"
	"sapwood/internal/model/stack"
)

// Trouble is all episodes at one limit.
type Trouble struct {
	*Meter
	Episodes []*Episode
	Parts    []Part
	Length   time.Duration
	// Since is the first episode that was followed by others within days. Earlier ones were stray.
	Since *Episode
	// Days counts those with an episode from Since on.
	Days int
	// Hours are the times of day at which it came on half of those days or more.
	Hours []Hours
}

// Hours is a part of the day, counted from midnight. It may run over the next.
type Hours struct{ From, To time.Duration }

// Hurts reports whether a database's data or log had a part in it.
func (t Trouble) Hurts() bool {
	return slices.ContainsFunc(t.Parts, func(p Part) bool { return p.Holds(stack.Data, stack.Log) })
}

// Parted reports whether it was on disks that a restart hides the volumes of.
func (t Trouble) Parted() bool { return len(t.Parts) > 0 && t.Parts[0].Parted() }

// TroublesOf returns those in which a load had a part.
func (r *Report) TroublesOf(load *Load) []Trouble {
	return lists.Filter(r.Troubles, func(t Trouble) bool {
		return slices.ContainsFunc(t.Episodes, func(e *Episode) bool {
			// Where only the platform's percentages are known, any may have had.
			// A limit of the machine holds a volume back whatever its disks were called then.
			unnamed := len(e.Parts) == 0 || e.Whole && e.Parts[0].Parted() && len(load.Volumes) > 0 && !load.recorded(e.first)
			return unnamed && slices.Contains(e.Loads, load) || slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Load == load })
		})
	})
}

func (r *Report) findTroubles(usual map[*Load]time.Duration) {
	for _, e := range r.Episodes {
		if !slices.ContainsFunc(r.Troubles, func(t Trouble) bool { return t.Meter == e.Meter }) {
			r.Troubles = append(r.Troubles, r.troubleOf(lists.Filter(r.Episodes, func(other *Episode) bool { return other.Meter == e.Meter }), usual))
		}
	}
	slices.SortStableFunc(r.Troubles, descending(func(t Trouble) float64 {
		// What still goes on comes first, and of that what is new.
		weight := t.Length.Seconds()
		if t.Hurts() {
			weight *= 10
		}
		switch {
		case r.Past(t):
			return weight / 100
		case r.standing(t) || t.Days == 1:
			return weight
		}
		return 10 * weight
	}))
}

// Past reports whether a trouble has stayed away for longer than a weekly job would.
func (r *Report) Past(t Trouble) bool { return r.To().Sub(t.Episodes[len(t.Episodes)-1].To) > 7*day }

// standing reports whether a trouble may be older than the history.
func (r *Report) standing(t Trouble) bool { return t.Since.From.Add(-t.period()).Before(r.From()) }

// period is a week if it came on one weekday of each, and else a day.
func (t Trouble) period() time.Duration {
	first, last := t.Since, t.Episodes[len(t.Episodes)-1]
	if t.Days > 1 && lists.All(t.Episodes, func(e *Episode) bool { return e.From.Weekday() == first.From.Weekday() && e.Length() < day }) &&
		DateOf(last.From).Sub(DateOf(first.From)) == time.Duration(t.Days-1)*7*day {
		return 7 * day
	}
	return day
}

func (r *Report) troubleOf(episodes []*Episode, usual map[*Load]time.Duration) Trouble {
	t := Trouble{Meter: episodes[0].Meter, Episodes: episodes}
	for _, e := range episodes {
		t.Length += e.Length()
	}
	regular := regularOf(episodes, t.Length)
	t.Since, t.Parts = regular[0], r.partsIn(usual, regular...)
	t.Days, t.Hours = usualHours(regular)
	return t
}

// regularOf returns the last episodes that are at most a long weekend apart, if they make most of the time.
func regularOf(episodes []*Episode, all time.Duration) []*Episode {
	first := len(episodes) - 1
	length := episodes[first].Length()
	for first > 0 && episodes[first].From.Sub(episodes[first-1].To) < 3*day {
		first--
		length += episodes[first].Length()
	}
	if 3*length < 2*all {
		return episodes
	}
	return episodes[first:]
}

func usualHours(episodes []*Episode) (days int, hours []Hours) {
	const minutes = 24 * 60
	var counts [minutes]int
	begun := map[time.Time]bool{}
	for _, e := range episodes {
		for moment := e.From; moment.Before(e.To); moment = moment.Add(day) {
			begun[DateOf(moment)] = true
		}
		for moment := e.From.Round(time.Minute); moment.Before(e.To.Round(time.Minute)); moment = moment.Add(time.Minute) {
			hour, minute, _ := moment.Clock()
			counts[60*hour+minute]++
		}
	}
	usual := make([]bool, minutes)
	for i, count := range counts {
		usual[i] = 2*count >= len(begun) && count >= min(2, len(begun))
	}
	return len(begun), hoursOf(usual)
}

// hoursOf joins the marked ones among the equal parts of a day.
func hoursOf(marked []bool) (hours []Hours) {
	step := day / time.Duration(len(marked))
	for i, mark := range marked {
		if from := time.Duration(i) * step; mark && i > 0 && marked[i-1] {
			hours[len(hours)-1].To += step
		} else if mark {
			hours = append(hours, Hours{from, from + step})
		}
	}
	if last := len(hours) - 1; last > 0 && hours[0].From == 0 && hours[last].To == day {
		hours[last].To += hours[0].To
		return hours[1:]
	}
	return hours
}
