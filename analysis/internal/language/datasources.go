package language

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// DefaultDataSources counts, for each organisation, the default data sources in a provisioning file of Grafana's.
func (t Text) DefaultDataSources() map[string]int {
	if t.Language != YAML || len(t.Content) > maxFile || !strings.Contains(t.Content, "isDefault") {
		return nil
	}
	var file struct {
		APIVersion  int `yaml:"apiVersion"`
		DataSources []struct {
			OrgID     string `yaml:"orgId"`
			OrgName   string `yaml:"orgName"`
			IsDefault any    `yaml:"isDefault"`
		} `yaml:"datasources"`
	}
	// Without a version, the file has an older form with other keys.
	if yaml.Unmarshal([]byte(t.Content), &file) != nil || file.APIVersion == 0 {
		return nil
	}
	counts := map[string]int{}
	for _, source := range file.DataSources {
		if source.IsDefault == true || source.IsDefault == "true" {
			counts[cmp.Or(source.OrgID, source.OrgName, "1")]++
		}
	}
	return counts
}
