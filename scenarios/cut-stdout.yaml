description: A CLI's stdout comes in blocks that ignore line ends, and is cut at 65536 bytes.
say: "{{ 'long' * 20000 }}"
harness:
  faults:
    - stdout_blocks: 8KB
    - stdout_cut: 64KB
examples: [{prompt: hi, contains: longlong}]
