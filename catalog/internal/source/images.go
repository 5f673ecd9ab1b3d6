package source

import (
	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/internal/document"
)

type imageUser struct {
	Image document.Scalar `json:"image"`
}

type csvImages struct {
	Spec *struct {
		RelatedImages []imageUser `json:"relatedImages"`
		Install       struct {
			Spec struct {
				Deployments []deploymentImages `json:"deployments"`
			} `json:"spec"`
		} `json:"install"`
	} `json:"spec"`
}

type deploymentImages struct {
	Spec struct {
		Template struct {
			Spec struct {
				Containers     []imageUser `json:"containers"`
				InitContainers []imageUser `json:"initContainers"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

// RelatedImages returns the images that a CSV lists and those that its deployments
// run, as opm does when it renders a bundle. It returns nil if it cannot read them all.
func RelatedImages(csvJSON []byte) []string {
	var csv csvImages
	if len(csvJSON) == 0 || json.Unmarshal(csvJSON, &csv, document.Caseless) != nil || csv.Spec == nil {
		return nil
	}
	users := csv.Spec.RelatedImages
	for _, deployment := range csv.Spec.Install.Spec.Deployments {
		pod := deployment.Spec.Template.Spec
		users = append(append(users, pod.Containers...), pod.InitContainers...)
	}
	images := make([]string, len(users))
	for i, user := range users {
		images[i] = string(user.Image)
	}
	return images
}
