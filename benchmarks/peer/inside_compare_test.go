package peer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// awaitSameObjects waits until two clusters hold the same objects for a namespace, and at least so many.
func awaitSameObjects(stock, other tenant, least int) {
	stock.t.Helper()
	eventually(stock.t, func() error {
		want := stock.objects()
		if diff := cmp.Diff(want, other.objects()); diff != "" || len(want) < least {
			return fmt.Errorf("want at least %d objects, all alike; stock has %d (-stock +ours):\n%s", least, len(want), diff)
		}
		return nil
	})
}

// objects returns what installing operators has made in the namespace or for it,
// less statuses and whatever an API server or OLM picks at random.
func (n tenant) objects() map[string]map[string]any {
	n.t.Helper()
	objects, csvs := map[string]map[string]any{}, n.csvs()
	for apiVersion, kinds := range map[string][]string{
		"v1":                            {"ServiceAccount", "Secret", "ConfigMap", "Service"},
		"rbac.authorization.k8s.io/v1":  {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"},
		"apiextensions.k8s.io/v1":       {"CustomResourceDefinition"},
		"operators.coreos.com/v1alpha1": {"ClusterServiceVersion", "Subscription"},
	} {
		for _, kind := range kinds {
			var list unstructured.UnstructuredList
			list.SetAPIVersion(apiVersion)
			list.SetKind(kind + "List")
			n.list(&list)
			for _, object := range list.Items {
				if leftBehind(object, csvs) {
					continue
				}
				if object.GetNamespace() == n.name || object.GetLabels()["olm.owner.namespace"] == n.name || strings.HasSuffix(object.GetName(), "."+n.group()) {
					objects[kind+"/"+object.GetName()] = withoutAccidents(object)
				}
			}
		}
	}
	return objects
}

// leftBehind reports whether a cluster-wide object belongs to a CSV that is gone.
// OLM deletes those with their CSV, but now and then makes one again just after.
func leftBehind(object unstructured.Unstructured, csvs string) bool {
	labels := object.GetLabels()
	return object.GetNamespace() == "" && labels["olm.owner.kind"] == "ClusterServiceVersion" && !strings.Contains(csvs, labels["olm.owner"]+":")
}

func withoutAccidents(object unstructured.Unstructured) map[string]any {
	var owners []string
	for _, owner := range object.GetOwnerReferences() {
		owner.UID = ""
		owners = append(owners, owner.String())
	}
	slices.Sort(owners)
	annotations := object.GetAnnotations()
	if annotations["olm.generated-by"] != "" {
		annotations["olm.generated-by"] = "a plan"
	}
	delete(object.Object, "status")
	object.Object["metadata"] = map[string]any{"labels": object.GetLabels(), "annotations": annotations, "owners": owners}
	return object.Object
}

// plannedSteps lists each plan's steps and lookups by its generation. Stock OLM orders them at random.
func (n tenant) plannedSteps() map[int][]string {
	n.t.Helper()
	plans := map[int][]string{}
	for _, plan := range n.plans() {
		var contents []string
		for _, step := range plan.Status.Plan {
			contents = append(contents, step.Resolving+": "+step.Resource.String())
		}
		for _, lookup := range plan.Status.BundleLookups {
			contents = append(contents, fmt.Sprintln(lookup.Path, lookup.Identifier, lookup.Replaces, lookup.CatalogSourceRef, lookup.Properties))
		}
		slices.Sort(contents)
		plans[plan.Spec.Generation] = contents
	}
	return plans
}
