package graph

import (
	"maps"

	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// Still names what stands still for want of time: subscriptions that may not
// move, and CSVs whose requirements are not looked into.
type Still struct {
	Subscriptions, CSVs map[string]bool
}

// Holds reports whether s stands still, as it does if its CSV does.
func (still Still) Holds(s *intake.Subscription) bool {
	return still.Subscriptions[s.Name] || s.Install != nil && still.CSVs[s.Install.Bundle.Name()]
}

// Clone returns a copy that can be written to.
func (still Still) Clone() Still {
	clone := Still{Subscriptions: map[string]bool{}, CSVs: map[string]bool{}}
	maps.Copy(clone.Subscriptions, still.Subscriptions)
	maps.Copy(clone.CSVs, still.CSVs)
	return clone
}
