package manifest

import (
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Kind is a kind of object that [kube.Objects] holds, as an API server serves it.
type Kind struct {
	schema.GroupVersionKind
	// Resource is its plural, as URLs and RBAC rules have it.
	Resource   string
	Namespaced bool
}

// Kinds returns what to list from a cluster. Of ConfigMaps, only those that a
// CatalogSource names are needed.
func Kinds() []Kind {
	var all []Kind
	for _, row := range kindTable {
		if row.Group != store.ExtensionGroup {
			all = append(all, row.Kind)
		}
	}
	return all
}

// kindRow is all that is particular to one kind.
type kindRow struct {
	Kind
	// olderVersions are served too, with the same fields.
	olderVersions []string
	// fields are those whose near misses are faults.
	fields fields
	read   func(*decoder, metav1.TypeMeta, metav1.ObjectMeta) runtime.Object
}

func (r *kindRow) isServedAs(version string) bool {
	return version == r.Version || slices.Contains(r.olderVersions, version)
}

var kindTable = []kindRow{
	{
		Kind: namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.CatalogSourceKind, "catalogsources"),
		fields: objectFields(nil, fields{
			"sourceType": nil, "image": nil, "address": nil, "configMap": nil, "priority": nil,
			"updateStrategy": {"registryPoll": leaves("interval")},
		}, nil),
		read: readCatalogSource,
	},
	{
		Kind: namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.SubscriptionKind, "subscriptions"),
		fields: objectFields(leaves(store.VersionRangeAnnotation), fields{
			"name": nil, "source": nil, "sourceNamespace": nil, "channel": nil, "startingCSV": nil, "installPlanApproval": nil,
			"config": leaves("annotations"),
		}, leaves("currentCSV", "installedCSV")),
		read: readSubscription,
	},
	{
		Kind: namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.ClusterServiceVersionKind, "clusterserviceversions"),
		fields: objectFields(leaves(store.PropertiesAnnotation), fields{
			"version": nil, "replaces": nil, "annotations": nil, "labels": nil,
			"customresourcedefinitions": leaves("owned", "required"), "apiservicedefinitions": leaves("owned", "required"),
		}, leaves("phase", "reason")),
		read: readCSV,
	},
	{
		Kind:   namespaced(operatorsv1.GroupVersion, operatorsv1.OperatorGroupKind, "operatorgroups"),
		fields: objectFields(leaves(store.ExcludeGlobalAnnotation), leaves("upgradeStrategy", "targetNamespaces", "selector"), nil),
		read:   readOperatorGroup,

		olderVersions: []string{"v1alpha2"},
	},
	{
		Kind:   namespaced(operatorsv2.GroupVersion, store.OperatorConditionKind, "operatorconditions"),
		fields: objectFields(nil, leaves("overrides", "conditions"), leaves("conditions")),
		read:   readOperatorCondition,
	},
	{
		Kind:   namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.InstallPlanKind, "installplans"),
		fields: leaves("apiVersion", "kind"),
		read:   readInstallPlan,
	},
	{
		Kind:   Kind{GroupVersionKind: apiextensionsv1.SchemeGroupVersion.WithKind(store.CRDKind), Resource: "customresourcedefinitions"},
		fields: leaves("apiVersion", "kind"),
		read:   readCRD,
	},
	{
		Kind:   namespaced(corev1.SchemeGroupVersion, store.ConfigMapKind, "configmaps"),
		fields: fields{"apiVersion": nil, "kind": nil, "metadata": leaves("name", "namespace"), "data": nil},
		read:   readConfigMap,
	},
	extensionRow,
	clusterCatalogRow,
}

// rowOf returns nil for a kind that is not read.
func rowOf(kind string) *kindRow {
	for i := range kindTable {
		if kindTable[i].GroupVersionKind.Kind == kind {
			return &kindTable[i]
		}
	}
	return nil
}

func namespaced(version schema.GroupVersion, kind, resource string) Kind {
	return Kind{GroupVersionKind: version.WithKind(kind), Resource: resource, Namespaced: true}
}
