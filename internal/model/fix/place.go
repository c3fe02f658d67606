package fix

// Place is where a step is carried out.
type Place string

// The places.
const (
	OnHost Place = "host"
	// OnWorkstation is any other machine that reaches the platform: it outlives a stop of the VM.
	OnWorkstation Place = "workstation"
	ByPerson      Place = "by hand"
)

// IsRemote makes the type that embeds it an Action of a platform.
type IsRemote struct{ IsAction }

func (IsRemote) isRemote() {}

// Place goes by the step's actions.
func (s Step) Place() Place {
	if len(s.Do) == 0 {
		return ByPerson
	}
	if _, remote := s.Do[0].(interface{ isRemote() }); remote {
		return OnWorkstation
	}
	return OnHost
}
