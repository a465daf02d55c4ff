package view

import "github.com/andon/andon/client"

// AllPaused says who paused everything and when, and how to undo that.
func AllPaused(pause client.AllPause) string {
	var p page
	p.allPaused(pause)
	return p.String()
}

func (p *page) allPaused(pause client.AllPause) {
	p.section("Everything is paused, by %s since %s. No action is permitted, and no work starts.", pause.Author, stamp(pause.CreatedAt))
	p.linef("  To undo it: andon resume --all")
}

// FactoryPaused says that a factory has a pause of its own, and how to undo that.
func FactoryPaused(factory client.Factory) string {
	var p page
	p.factoryPaused(factory)
	return p.String()
}

func (p *page) factoryPaused(factory client.Factory) {
	p.section("The factory %s is paused. None of its actions is permitted, and none of its work starts.", factory.Name)
	p.linef("  To undo it: andon resume %s", factory.Name)
}

// FactoryResumed says whether a factory's work goes on, now that its own pause has ended.
func FactoryResumed(factory client.Factory) string {
	if factory.Paused {
		return Line("The own pause of %s has ended, but everything is still paused. To undo that: andon resume --all", factory.Name)
	}
	return Line("The factory %s goes on.", factory.Name)
}

// AllResumed names the factories that stay paused after the pause of everything.
func AllResumed(factories []client.Factory) string {
	var p page
	p.linef("The pause of everything has ended.")
	p.ownPauses(factories)
	return p.String()
}

func (p *page) ownPauses(factories []client.Factory) {
	for _, factory := range factories {
		if factory.PausedItself {
			p.factoryPaused(factory)
		}
	}
}
