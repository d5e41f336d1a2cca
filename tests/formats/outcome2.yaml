format: gaitkeeper-outcome/2
setting: ef476601b466
method: default
damage: ['remove:leg0']
foreseen: true
damaged: 0.13201967460084105
by_trial: [0.16802868086004177]
chosen: 0.18891675895551208
turned: 0.015743547508966692
trials: 2
falls: 0
thinking_seconds: 19.218117205
diagnosis: remove:leg0, wear:all=0.55
