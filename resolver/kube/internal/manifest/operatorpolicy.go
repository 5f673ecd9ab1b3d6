package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/internal/document"
)

// openOperatorPolicy adds the Subscription and OperatorGroup that its controller would make.
func (s *Set) openOperatorPolicy(ctx context.Context, d *decoder, from origin) {
	spec := d.members["spec"]
	subscription, group := spec.Child("subscription"), spec.Child("operatorGroup")
	if methodOf(spec.Child("complianceType")) == removing || subscription.JSON == nil {
		return
	}
	namespace, groupNamespace := string(subscription.Child("namespace").Scalar()), string(group.Child("namespace").Scalar())
	from.namespace = cmp.Or(namespace, groupNamespace, fallbackNamespace)
	if from.method = merging; namespace == "" && groupNamespace == "" {
		from.homeless = string(subscription.Child("name").Scalar())
	}
	switch {
	case subscription.Child("installPlanApproval").JSON != nil:
		s.rejectWrapper(d, namespace, errors.New("its controller refuses spec.subscription.installPlanApproval: use spec.upgradeApproval"), from)
		return
	case literal(namespace) != "" && literal(groupNamespace) != "" && namespace != groupNamespace:
		s.rejectWrapper(d, namespace, fmt.Errorf("its controller refuses an operatorGroup in namespace %q, which is not the subscription's", groupNamespace), from)
		return
	case group.JSON.Kind() == '{' && group.Child("name").Scalar() == "":
		s.rejectWrapper(d, namespace, errors.New("its controller refuses a spec.operatorGroup with no name"), from)
		return
	case subscription.Child("name").Scalar() == "":
		s.rejectWrapper(d, namespace, errors.New("it has no spec.subscription.name"), from)
		return
	}
	fields := specFields(subscription, "namespace")
	switch approval := spec.Child("upgradeApproval").Scalar(); {
	case approval == "None" || spec.Child("versions", "0").JSON != nil:
		fields["installPlanApproval"] = jsontext.Value(`"Manual"`)
	case approval == "Automatic":
		fields["installPlanApproval"] = jsontext.Value(`"Automatic"`)
	}
	if group.Child("name").Scalar() != "" {
		s.decode(ctx, manifestFor(group, operatorsv1.GroupVersion.String(), operatorsv1.OperatorGroupKind, specFields(group, "name", "namespace")), from)
	}
	from.impliesGroup = true
	s.decode(ctx, manifestFor(subscription, v1alpha1.SubscriptionCRDAPIVersion, v1alpha1.SubscriptionKind, fields), from)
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
