package olmv0

import (
	"cmp"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// catalogFault is what a CatalogSource's status says is wrong.
type catalogFault struct {
	words   string // "" if nothing is
	failing bool   // and not merely connecting
}

// catalogState also reports whether the status says anything at all.
func catalogState(o *store.Store, id catalog.ID) (fault catalogFault, reported bool) {
	source := o.In(id.Namespace).CatalogSources[id.Name].Object
	if source == nil {
		return catalogFault{}, false
	}
	status, state := source.Status, ""
	if status.GRPCConnectionState != nil {
		state = status.GRPCConnectionState.LastObservedState
	}
	reason := status.Reason
	if reason == v1alpha1.CatalogSourceIntervalInvalidError {
		reason, status.Message = "", "" // it serves all the same
	}
	serving := state == "READY" || state == "IDLE"
	if reason == "" && (serving || state == "") {
		return catalogFault{}, serving
	}
	return catalogFault{
		words:   quote("CatalogSource "+id.String()+" is "+cmp.Or(state, "not connected"), reason, status.Message),
		failing: !serving && (reason != "" || state != "CONNECTING"),
	}, true
}

func (in *inspection) readCatalogHealth(l *findingList) {
	for _, s := range in.first.State.Subscriptions {
		if fault, _ := catalogState(in.objects, s.Catalog); fault.words != "" {
			l.add(s.Name, finding.Finding{
				Code: finding.CatalogUnhealthy, Severity: resolver.SeverityWarning, Cause: catalogReference(s.Catalog),
				Message: fault.words, Next: fmt.Sprintf("look at that catalog's pod in namespace %s, or at the server that its spec.address names", s.Catalog.Namespace),
			})
		}
	}
}
