package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

// page observes the status and body of a URL.
func page(url string) func() string {
	return func() string {
		response, err := http.Get(url)
		if err != nil {
			return err.Error()
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		return fmt.Sprintln(response.Status, string(body), err)
	}
}

// statusOf decodes only an object's status, since its spec may be undecodable.
func statusOf[T any](c *site, kind schema.GroupVersionKind, namespace, name string) (status T) {
	c.Helper()
	object := clustertest.Named(kind, namespace, name)
	c.Must(c.Client.Get(c.Context(), client.ObjectKeyFromObject(object), object))
	content, _ := object.Object["status"].(map[string]any)
	c.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(content, &status))
	return status
}

// subscription observes a status in the local namespace, less its times and InstallPlanPending.
func (c *site) subscription(name string) func() string {
	return func() string {
		status := statusOf[v1alpha1.SubscriptionStatus](c, clustertest.Subscription, c.Local, name)
		var conditions, messages, health []string
		for _, condition := range status.Conditions {
			if messages = append(messages, condition.Message); condition.Status == "True" && condition.Type != v1alpha1.SubscriptionInstallPlanPending {
				conditions = append(conditions, string(condition.Type))
			}
		}
		for _, h := range status.CatalogHealth {
			health = append(health, fmt.Sprint(h.CatalogSourceRef.Name, ":", h.Healthy))
		}
		slices.Sort(conditions)
		slices.Sort(health)
		return fmt.Sprintf("%s current=%s installed=%s true=%v health=%v %q",
			cmp.Or(status.State, "None"), status.CurrentCSV, status.InstalledCSV, conditions, health, messages)
	}
}

func (c *site) subscriptionNames() string {
	var names []string
	for _, item := range c.List(clustertest.Subscription, c.Local) {
		names = append(names, item.GetName())
	}
	return fmt.Sprint(names)
}

func (c *site) catalog(namespace, name string) func() string {
	return func() string {
		status := statusOf[v1alpha1.CatalogSourceStatus](c, clustertest.CatalogSource, namespace, name)
		if status.GRPCConnectionState == nil {
			return "no state"
		}
		return fmt.Sprintf("%s (%s) %s", status.GRPCConnectionState.LastObservedState, status.Reason, status.Message)
	}
}

// plans observes all of the local namespace's InstallPlans, between angle brackets.
func (c *site) plans() string {
	var plans []string
	for _, item := range c.List(clustertest.InstallPlan, c.Local) {
		spec, _ := item.Object["spec"].(map[string]any)
		status, _ := item.Object["status"].(map[string]any)
		plans = append(plans, fmt.Sprint(spec["clusterServiceVersionNames"], " ", spec["approval"], " ", status["phase"]))
	}
	slices.Sort(plans)
	return "<" + strings.Join(plans, "; ") + ">"
}

func (c *site) planOf(subscription string) (name string, status v1alpha1.InstallPlanStatus) {
	c.Helper()
	c.Await(c.subscription(subscription), "UpgradePending")
	name = statusOf[v1alpha1.SubscriptionStatus](c, clustertest.Subscription, c.Local, subscription).InstallPlanRef.Name
	return name, statusOf[v1alpha1.InstallPlanStatus](c, clustertest.InstallPlan, c.Local, name)
}

// events observes those of a namespace, one a line.
func (c *site) events(namespace string) func() string {
	return func() string {
		var events corev1.EventList
		c.Must(c.Client.List(c.Context(), &events, client.InNamespace(namespace)))
		var lines strings.Builder
		for _, e := range events.Items {
			fmt.Fprintf(&lines, "%s %s %s: %s\n", e.InvolvedObject.Name, e.Type, e.Reason, e.Message)
		}
		return lines.String()
	}
}
