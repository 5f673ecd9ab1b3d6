package cli

import (
	"encoding/json"

	"github.com/bulkhead/bulkhead/resolver/route"
)

// patchCommand makes a switch, in the cluster that was read. The resource is
// qualified because other products have a Subscription too.
func (it *itinerary) patchCommand(namespace string, s route.Switch) string {
	channel, _ := json.Marshal(s.Channel.Name())
	return it.state.fleet.ReportOptions().Command(it.state.Name, []string{
		"-n", namespace, "patch", "sub.operators.coreos.com/" + s.Subscription, "--type", "merge", "-p", `{"spec":{"channel":` + string(channel) + `}}`,
	})
}
