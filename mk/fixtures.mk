# make fixtures                          refreshes every stored part, with the compilers in BEND
# make fixtures ONLY='dot gemv'          only these programs
# make fixtures ONLY=dot LAYOUTS='named numbered'      also stores Bend 2.0.36's part from now on
.PHONY: fixtures
fixtures:
	@sh fixtures/refresh.sh $(ONLY)
