format: gaitkeeper-backup/1
changes:
  leg0_knee:
    model: XL430-W250
    before: {id: 1, baud: 57600, return_delay: 250}
    after: {id: 2, baud: 1000000, return_delay: 0}
    registers: {id: 1}
    done: true
