method:
  classifier:
    name: centroid
    sharpness: 25
