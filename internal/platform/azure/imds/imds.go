// Package imds parses the compute document of Azure's Instance Metadata Service.
package imds

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Compute holds the fields that sapwood uses. The probe writes only these
// into evidence, so this type is also the allow-list.
type Compute struct {
	Name              string          `json:"name,omitempty"`
	VMID              string          `json:"vmId,omitempty"`
	VMSize            string          `json:"vmSize"`
	Location          string          `json:"location,omitempty"`
	Zone              string          `json:"zone,omitempty"`
	ResourceID        string          `json:"resourceId,omitempty"`
	ResourceGroupName string          `json:"resourceGroupName,omitempty"`
	SubscriptionID    string          `json:"subscriptionId,omitempty"`
	StorageProfile    *StorageProfile `json:"storageProfile,omitempty"`
}

// StorageProfile is absent from old API versions.
type StorageProfile struct {
	OSDisk    *Disk  `json:"osDisk,omitempty"`
	DataDisks []Disk `json:"dataDisks"`
}

// Disk is an OS or data disk.
type Disk struct {
	LUN                     Scalar `json:"lun,omitempty"`
	Name                    string `json:"name,omitempty"`
	Caching                 string `json:"caching,omitempty"`
	DiskSizeGB              Scalar `json:"diskSizeGB,omitempty"`
	WriteAcceleratorEnabled Scalar `json:"writeAcceleratorEnabled,omitempty"`
	IsSharedDisk            Scalar `json:"isSharedDisk,omitempty"`
	OpsPerSecondThrottle    Scalar `json:"opsPerSecondThrottle,omitempty"`
	BytesPerSecondThrottle  Scalar `json:"bytesPerSecondThrottle,omitempty"`
	CreateOption            string `json:"createOption,omitempty"`
	ManagedDisk             struct {
		ID                 string `json:"id,omitempty"`
		StorageAccountType string `json:"storageAccountType,omitempty"`
	} `json:"managedDisk,omitzero"`
	DiffDiskSettings struct {
		Option string `json:"option,omitempty"`
	} `json:"diffDiskSettings,omitzero"`
	// EncryptionSettings are those of Azure Disk Encryption, without the addresses of its keys.
	EncryptionSettings struct {
		Enabled Scalar `json:"enabled,omitempty"`
	} `json:"encryptionSettings,omitzero"`
}

// Scalar is a number or a boolean. The service writes each as a string, and
// as "" where it does not apply.
type Scalar string

// Int returns the number, if there is one.
func (s Scalar) Int() (int64, bool) {
	number, err := strconv.ParseInt(string(s), 10, 64)
	return number, err == nil && number >= 0
}

// Bool returns the truth value, if there is one.
func (s Scalar) Bool() (value, ok bool) {
	value, err := strconv.ParseBool(strings.ToLower(string(s)))
	return value, err == nil
}

// Parse reads the compute object, alone or within the whole instance document.
func Parse(document []byte) (Compute, error) {
	var parsed struct {
		Compute
		Wrapped *Compute `json:"compute"`
	}
	if err := json.Unmarshal(document, &parsed); err != nil {
		if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Compute{}, fmt.Errorf("its field %s has the wrong type", wrongType.Field)
		}
		return Compute{}, errors.New("it is not JSON")
	}
	if parsed.Wrapped != nil {
		parsed.Compute = *parsed.Wrapped
	}
	if parsed.VMSize == "" {
		return Compute{}, errors.New("it names no VM size")
	}
	return parsed.Compute, nil
}
