package cli

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// writeManifests prints what a controller would write: the statuses of
// CatalogSources and Subscriptions, and the objects that it would create.
func writeManifests(p printer, a *answer) error {
	var objects []runtime.Object
	for _, source := range a.objects.CatalogSources() {
		for _, c := range a.catalogs {
			if c.spec.ID.Namespace != source.Namespace || c.spec.ID.Name != source.Name {
				continue
			}
			written := source.DeepCopy()
			written.ObjectMeta = metav1.ObjectMeta{Name: source.Name, Namespace: source.Namespace, UID: source.UID}
			written.Spec.Address = withoutCredentials(source.Spec.Address)
			written.Spec.Image = withoutCredentials(source.Spec.Image)
			written.Status = kube.CatalogSourceStatus(source.Status, c.spec, c.health, a.now)
			objects = append(objects, written)
		}
	}
	for _, ns := range a.resolved {
		output := a.objects.Output(ns.request, ns.Result, kube.OutputOptions{Now: a.now})
		objects = appendObjects(objects, output.Subscriptions)
		objects = appendObjects(objects, output.InstallPlans)
		objects = appendObjects(objects, slices.Concat(output.Generated, output.Deferred))
		objects = appendObjects(objects, output.OperatorConditions)
	}
	for _, object := range objects {
		p.line(plain, "---")
		if err := writeYAML(p, object); err != nil {
			return err
		}
	}
	return nil
}

func appendObjects[T runtime.Object](objects []runtime.Object, more []T) []runtime.Object {
	for _, object := range more {
		objects = append(objects, object)
	}
	return objects
}
