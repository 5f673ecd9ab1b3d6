package main

import (
	"bufio"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// userInfo matches credentials before a host, but not the digest of an image.
var userInfo = regexp.MustCompile(`^.*@([^@]*/|[^@:]*(:\d{1,5})?$)`)

// writeManifests prints what a controller would write: the statuses of
// CatalogSources and Subscriptions, and the objects that it would create.
func writeManifests(out *bufio.Writer, a *answer, _ bool) error {
	var objects []runtime.Object
	for _, source := range a.objects.CatalogSources() {
		for _, c := range a.catalogs {
			if c.spec.ID.Namespace != source.Namespace || c.spec.ID.Name != source.Name {
				continue
			}
			written := source.DeepCopy()
			written.ObjectMeta = metav1.ObjectMeta{Name: source.Name, Namespace: source.Namespace, UID: source.UID}
			written.Spec.Address = userInfo.ReplaceAllString(source.Spec.Address, "$1")
			written.Spec.Image = userInfo.ReplaceAllString(source.Spec.Image, "$1")
			written.Status = kube.CatalogSourceStatus(source.Status, c.spec, c.health, a.now)
			objects = append(objects, written)
		}
	}
	for _, ns := range a.namespaces {
		output := a.objects.Output(ns.request, ns.Result, kube.OutputOptions{Now: a.now})
		objects = appendObjects(objects, output.Subscriptions)
		objects = appendObjects(objects, output.InstallPlans)
		objects = appendObjects(objects, slices.Concat(output.Generated, output.Deferred))
		objects = appendObjects(objects, output.OperatorConditions)
	}
	for _, object := range objects {
		encoded, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		_, _ = out.WriteString("---\n")
		_, _ = out.Write(encoded)
	}
	return nil
}

func appendObjects[T runtime.Object](objects []runtime.Object, more []T) []runtime.Object {
	for _, object := range more {
		objects = append(objects, object)
	}
	return objects
}
