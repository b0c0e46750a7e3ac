output beam = box(x=80, y=3, z=37) + box(x=80, y=30, z=37..40)
