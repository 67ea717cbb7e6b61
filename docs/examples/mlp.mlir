// Two dense layers with a ReLU between them. The weights are inputs, to keep the file small.
func.func @main(%x: tensor<32x128xf32>, %w1: tensor<128x256xf32>, %w2: tensor<256x16xf32>) -> tensor<32x16xf32> {
  %wide = arith.constant dense<0.0> : tensor<32x256xf32>
  %narrow = arith.constant dense<0.0> : tensor<32x16xf32>
  %sums = linalg.matmul ins(%x, %w1 : tensor<32x128xf32>, tensor<128x256xf32>) outs(%wide : tensor<32x256xf32>) -> tensor<32x256xf32>
  %hidden = arith.maximumf %sums, %wide : tensor<32x256xf32>
  %y = linalg.matmul ins(%hidden, %w2 : tensor<32x256xf32>, tensor<256x16xf32>) outs(%narrow : tensor<32x16xf32>) -> tensor<32x16xf32>
  return %y : tensor<32x16xf32>
}
