package limits

import (
	"slices"

	"sapwood/internal/model/stack"
)

// memory holds the ceilings that a model has worked out for one host. Rules,
// savings and offers each set a change against the same ones.
type memory struct {
	host     *stack.Host
	ceilings map[question]Ceiling
	together []answer
	others   map[any]any
}

type question struct {
	device                *stack.Device
	load                  Workload
	everyLimit, disksOnly bool
}

type answer struct {
	devices   []*stack.Device
	disksOnly bool
	ceilings  []Ceiling
}

// Remembering is a model for one goroutine, of a host that no longer changes.
func (m *Model) Remembering() *Model {
	same := *m
	same.memory = &memory{host: m.Host, ceilings: make(map[question]Ceiling, 28), others: map[any]any{}}
	return &same
}

func (m *Model) remembers() bool { return m.memory != nil && m.memory.host == m.Host }

// Recall works out only once for a Remembering model what a comparable key of the caller's own type stands for.
func Recall[T any](m *Model, key any, workOut func() T) T {
	if !m.remembers() || m.disksOnly {
		return workOut()
	}
	value, known := m.memory.others[key].(T)
	if !known {
		value = workOut()
		m.memory.others[key] = value
	}
	return value
}

func (m *Model) lowest(w *walk, device *stack.Device) Ceiling {
	if !m.remembers() {
		return m.findLowest(w, device)
	}
	asked := question{device, w.load, w.everyLimit, m.disksOnly}
	ceiling, known := m.memory.ceilings[asked]
	if !known {
		ceiling = m.findLowest(w, device)
		ceiling.Unknown = slices.Clip(ceiling.Unknown)
		m.memory.ceilings[asked] = ceiling
	}
	return ceiling
}

// Together returns each device's ceiling while all of them are busy. They
// share each limit equally, and what one cannot use goes to the others.
func (m *Model) Together(devices []*stack.Device) []Ceiling {
	if !m.remembers() {
		return m.findTogether(devices)
	}
	known := &m.memory.together
	i := slices.IndexFunc(*known, func(a answer) bool { return a.disksOnly == m.disksOnly && slices.Equal(a.devices, devices) })
	if i < 0 {
		i, *known = len(*known), append(*known, answer{slices.Clone(devices), m.disksOnly, m.findTogether(devices)})
	}
	return slices.Clone((*known)[i].ceilings)
}
