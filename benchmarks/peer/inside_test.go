package peer

import (
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

func TestStockOLMInstalls(t *testing.T) {
	c := startOLM(t)
	c.createNamespace(t, "shop")
	source, _ := c.createCatalog(t, "shop", "main", catalogOf(t,
		newRunnable("ledger", "1.0.0").requiring("store.example.com", "Table"),
		newRunnable("store", "1.0.0").owning("store.example.com", "Table")))
	c.create(t, subscriptionTo("shop", "ledger", source))
	c.awaitPhase(t, "shop", "ledger.v1.0.0", v1alpha1.CSVPhaseSucceeded)
}
