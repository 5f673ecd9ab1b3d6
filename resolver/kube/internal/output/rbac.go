package output

import (
	"crypto/sha256"
	"encoding/json"
	"math/big"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	roleKind        = "Role"
	clusterRoleKind = "ClusterRole"
)

// grant is one entry of a CSV's permissions, or with a Namespace, of its
// clusterPermissions. Its JSON is what OLM hashes to name a role.
type grant struct {
	CSV        string                                 `json:"name"`
	Namespace  string                                 `json:"namespace,omitempty"`
	Permission v1alpha1.StrategyDeploymentPermissions `json:"permission"`
}

// rbacObjects returns the accounts, roles and bindings that a CSV's permissions
// imply. They have the names and labels that OLM gives them, so that either
// program finds what the other made.
func rbacObjects(csv *v1alpha1.ClusterServiceVersion) (objects []namedObject) {
	strategy := csv.Spec.InstallStrategy.StrategySpec
	accounts := []string{"default"} // which Kubernetes makes
	for _, permission := range slices.Concat(strategy.Permissions, strategy.ClusterPermissions) {
		if name := permission.ServiceAccountName; !slices.Contains(accounts, name) {
			accounts = append(accounts, name)
			objects = append(objects, &corev1.ServiceAccount{
				TypeMeta:   metav1.TypeMeta{APIVersion: corev1.SchemeGroupVersion.String(), Kind: rbacv1.ServiceAccountKind},
				ObjectMeta: ownedBy(csv, name),
			})
		}
	}
	for _, permission := range strategy.Permissions {
		name := roleName(csv.Name+"-"+permission.ServiceAccountName, grant{csv.Name, "", permission})
		role := &rbacv1.Role{TypeMeta: rbacType(roleKind), ObjectMeta: ownedBy(csv, name), Rules: permission.Rules}
		binding := &rbacv1.RoleBinding{TypeMeta: rbacType("RoleBinding"), ObjectMeta: ownedBy(csv, name)}
		bound := bind(csv, permission, roleKind, name)
		binding.RoleRef, binding.Subjects = bound.RoleRef, bound.Subjects
		role.Labels, binding.Labels = rbacLabels(csv, role.Rules), rbacLabels(csv, bound)
		objects = append(objects, role, binding)
	}
	for _, permission := range strategy.ClusterPermissions {
		name := roleName(csv.Name, grant{csv.Name, csv.Namespace, permission})
		role := &rbacv1.ClusterRole{TypeMeta: rbacType(clusterRoleKind), ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: permission.Rules}
		binding := &rbacv1.ClusterRoleBinding{TypeMeta: rbacType("ClusterRoleBinding"), ObjectMeta: metav1.ObjectMeta{Name: name}}
		bound := bind(csv, permission, clusterRoleKind, name)
		binding.RoleRef, binding.Subjects = bound.RoleRef, bound.Subjects
		role.Labels, binding.Labels = rbacLabels(csv, role.Rules), rbacLabels(csv, bound)
		objects = append(objects, role, binding)
	}
	return objects
}

// roleBinding is the content of either kind of binding, in the form that OLM hashes.
type roleBinding struct {
	RoleRef  rbacv1.RoleRef
	Subjects []rbacv1.Subject
}

func bind(csv *v1alpha1.ClusterServiceVersion, permission v1alpha1.StrategyDeploymentPermissions, kind, role string) roleBinding {
	return roleBinding{
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: csv.Namespace, Name: permission.ServiceAccountName}},
	}
}

func rbacType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
}

// ownedBy leaves the owner's UID for the executor to fill in, once it has created the CSV.
func ownedBy(csv *v1alpha1.ClusterServiceVersion, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: csv.Namespace, Name: name, OwnerReferences: []metav1.OwnerReference{{
		APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: v1alpha1.ClusterServiceVersionKind, Name: csv.Name,
		Controller: new(false), BlockOwnerDeletion: new(false),
	}}}
}

// rbacLabels let OLM find an object by its CSV, and tell whether its content is what the CSV needs.
func rbacLabels[T []rbacv1.PolicyRule | roleBinding](csv *v1alpha1.ClusterServiceVersion, content T) map[string]string {
	encoded, _ := json.Marshal(content) // it holds only strings
	return map[string]string{
		"olm.owner": csv.Name, "olm.owner.namespace": csv.Namespace, "olm.owner.kind": v1alpha1.ClusterServiceVersionKind,
		"olm.permissions.hash": olmHash(encoded),
	}
}

func roleName(prefix string, g grant) string {
	encoded, _ := json.Marshal(g) // it holds only strings
	suffix := olmHash(append(encoded, '\n'))
	// A prefix that would fill the room exactly is kept, though the dash makes the name one too long for a label.
	if room := validation.LabelValueMaxLength - len(suffix); len(prefix) > room {
		prefix = prefix[:room-1]
	}
	return prefix + "-" + suffix
}

// olmHash is SHA-224, in base 62.
func olmHash(data []byte) string {
	sum := sha256.Sum224(data)
	return new(big.Int).SetBytes(sum[:]).Text(62)
}
