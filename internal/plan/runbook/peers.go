package runbook

import (
	"sapwood/internal/base/lists"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
)

// changed is another node of the group as its own runbook leaves it.
func (m *merge) changed(node *stack.Host) check.Host {
	host := m.judged(node)
	if other, err := plan(host, m.given); err == nil {
		return other.After
	}
	return host
}

// judgeAmongPeers holds the changed host against its changed peers, since the nodes differ only until each has had its turn.
func (m *merge) judgeAmongPeers() {
	if m.group == nil || m.OneHost || len(m.After.Peers) == 0 {
		return
	}
	host := change.Copy(m.After.Host)
	host.Peers = lists.Map(host.Peers, func(peer *stack.Host) *stack.Host {
		if m.group.Turn(peer) == 0 {
			return peer
		}
		return m.changed(peer).Host
	})
	m.judge(host)
}
