package checkreport

import (
	"maps"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Manifests prints what a controller would write: the statuses of
// CatalogSources and Subscriptions, and the objects that it would create. For a migration it prints OLM v1's objects.
func Manifests(p *printer.Page, a *Answer) {
	for _, c := range a.Clusters {
		if c.Options.AsV1 {
			a.writeMigration(p, c)
			continue
		}
		for _, object := range c.manifests(a.now) {
			p.Line(printer.Plain, "---")
			if c.Cluster.Name != "" {
				p.Line(printer.Plain, "# cluster "+c.Cluster.Name)
			}
			p.YAML(object)
		}
	}
}

func (c Cluster) manifests(now time.Time) (objects []runtime.Object) {
	for _, source := range c.Cluster.Objects.CatalogSources() {
		if d := c.Input.Catalog(catalog.ID{Namespace: source.Namespace, Name: source.Name}); d != nil {
			written := source.DeepCopy()
			written.ObjectMeta = metav1.ObjectMeta{Name: source.Name, Namespace: source.Namespace, UID: source.UID}
			written.Spec.Address = redact.Location(source.Spec.Address)
			written.Spec.Image = redact.Location(source.Spec.Image)
			written.Status = kube.CatalogSourceStatus(source.Status, d.Spec, d.Health, now)
			written.Status.Message = redact.Message(written.Status.Message)
			if connection := written.Status.GRPCConnectionState; connection != nil {
				connection.Address = redact.Location(connection.Address)
			}
			objects = append(objects, written)
		}
	}
	for _, ns := range c.Namespaces {
		output := c.Cluster.Objects.Output(ns.Request, ns.Result, kube.OutputOptions{Now: now})
		objects = appendObjects(objects, slice.Map(output.Subscriptions, withoutSecrets))
		objects = appendObjects(objects, output.InstallPlans)
		objects = appendObjects(objects, slices.Concat(output.Generated, output.Deferred))
		objects = appendObjects(objects, output.OperatorConditions)
	}
	return objects
}

// withoutSecrets drops a subscription's spec.config, which may hold passwords, and the
// annotations in which tools such as kubectl keep a copy of it. A controller writes neither.
func withoutSecrets(s *v1alpha1.Subscription) *v1alpha1.Subscription {
	if s.Spec != nil {
		s.Spec.Config = nil
	}
	s.ManagedFields = nil
	maps.DeleteFunc(s.Annotations, func(name, _ string) bool { return name != kube.VersionRangeAnnotation })
	for i := range s.Status.Conditions {
		s.Status.Conditions[i].Message = redact.Message(s.Status.Conditions[i].Message)
	}
	return s
}

func appendObjects[T runtime.Object](objects []runtime.Object, more []T) []runtime.Object {
	for _, object := range more {
		objects = append(objects, object)
	}
	return objects
}
