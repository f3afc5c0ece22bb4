package main

func (p *parts) startPackages() error { return nil }
