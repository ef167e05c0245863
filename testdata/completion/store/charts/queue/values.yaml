accessModes: [ReadWriteOnce]
classA: ""
classB: ""
