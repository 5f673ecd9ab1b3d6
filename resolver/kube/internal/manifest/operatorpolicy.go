package manifest

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// openOperatorPolicy adds the Subscription and OperatorGroup that its controller would make.
func (r *Reader) openOperatorPolicy(d *decoder, from origin) {
	spec := d.members["spec"]
	subscription, group := spec.Child("subscription"), spec.Child("operatorGroup")
	if forbids(spec) {
		return
	}
	if subscription.Child("source").Scalar() == "" || subscription.Child("sourceNamespace").Scalar() == "" {
		r.report(finding.NotRead, d.place(from), d.label()+" is not checked: it leaves its catalog to be looked up on a cluster",
			"give spec.subscription a source and a sourceNamespace")
		return
	}
	namespace := cmp.Or(subscription.Child("namespace").Scalar(), group.Child("namespace").Scalar())
	from.namespace = cmp.Or(string(namespace), "openshift-operators")
	fields := specFields(subscription, "namespace")
	if spec.Child("upgradeApproval").Scalar() == "None" {
		fields["installPlanApproval"] = jsontext.Value(`"Manual"`)
	}
	r.decode(manifestFor(subscription, v1alpha1.SubscriptionCRDAPIVersion, v1alpha1.SubscriptionKind, fields), from)
	if group.Child("name").Scalar() != "" {
		r.decode(manifestFor(group, operatorsv1.GroupVersion.String(), operatorsv1.OperatorGroupKind, specFields(group, "name", "namespace")), from)
	} else if len(r.Store.In(from.namespace).Groups) == 0 && !hasPlaceholder([]byte(from.namespace)) {
		r.implyGroup(from.namespace)
	}
}

// implyGroup adds the group for all namespaces that an OperatorPolicy makes where there is no other.
func (r *Reader) implyGroup(namespace string) {
	r.Add(&operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: namespace}})
	if r.impliedGroups == nil {
		r.impliedGroups = map[string]bool{}
	}
	r.impliedGroups[namespace] = true
}

func specFields(section document.Document, less ...string) map[string]jsontext.Value {
	fields := map[string]jsontext.Value{}
	for name, member := range section.Children() {
		if !slices.Contains(less, name) {
			fields[name] = member.JSON
		}
	}
	return fields
}

// manifestFor returns the object that a section of an OperatorPolicy stands for.
func manifestFor(section document.Document, apiVersion, kind string, spec map[string]jsontext.Value) document.Document {
	var manifest struct {
		metav1.TypeMeta
		Metadata struct {
			Name document.Scalar `json:"name"`
		} `json:"metadata"`
		Spec map[string]jsontext.Value `json:"spec"`
	}
	manifest.APIVersion, manifest.Kind, manifest.Spec = apiVersion, kind, spec
	manifest.Metadata.Name = section.Child("name").Scalar()
	encoded, _ := json.Marshal(manifest, document.Lenient, json.Deterministic(true)) // its parts are JSON already
	return section.Rewritten(encoded)
}
