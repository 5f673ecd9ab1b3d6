package peer

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// It is not parallel, since it stops the operator that all tests share.
func TestInsideOLMSecondReleasesPlansStand(t *testing.T) {
	n := newTenant(t, forkedOLM, "second-fork")
	recording, err := os.ReadFile("testdata/second-release.yaml")
	n.must(err)
	e := n.newEndpoint(t)
	e.publish(t, catalogOf(t, append(versions("pinned", 2), newRunnable("d", "1.0.0"), newRunnable("x", "1.0.0").needingD())...))
	names := func() []string { return slice.Map(n.plans(), func(p v1alpha1.InstallPlan) string { return p.Name }) }

	n.planner.stop()
	forkedOLM.server.Get(t).Create(t, regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(string(recording), e.address()))
	recorded := names()
	n.must(n.startPlanner(n.alterations...))

	n.awaitHealth("x", "main=true False: all available catalogsources are healthy")
	n.expectNoWrites(e)
	n.awaitCondition("absent", kube.ConditionBlocked, "PackageNotFound", "")
	n.approve("x", "x.v1.0.0")
	n.awaitOnly("d.v1.0.0", "pinned.v1.0.0", "x.v1.0.0")
	n.approve("pinned", "pinned.v2.0.0")
	n.awaitOnly("d.v1.0.0", "pinned.v2.0.0", "x.v1.0.0")
	if now := names(); len(recorded) != 3 || !slices.Equal(now, recorded) {
		t.Errorf("the plans were %v, and are %v", recorded, now)
	}
}
