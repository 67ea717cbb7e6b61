// The model of `halmark demo`: a small image classifier.
//
//   image 66x66x3 -> convolution 3x3 -> max pool 4x4 -> 256 tokens of 32
//     -> layer norm -> dense 32x128 -> dense 128x32 -> layer norm -> mean -> dense 32x10 -> softmax
//
// `cargo xtask fixtures` compiles this file into the modules beside it.

#each = affine_map<(row, column) -> (row, column)>
#per_row = affine_map<(row, column) -> (row)>

// The image and all the weights are cut from one table of noise, which keeps the module small.
// The table is made once, at load. The compiler may not look into the seed, or it would store it.
util.global private @noise : tensor<32768xf32>

util.initializer {
  %constant_seed = arith.constant 747796405 : i32
  %seed = util.optimization_barrier %constant_seed : i32
  %shift = arith.constant 15 : i32
  %scale = arith.constant 2.0e-10 : f32
  %empty = tensor.empty() : tensor<32768xf32>
  %noise = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<32768xf32>) {
  ^bb0(%unused: f32):
    %index = linalg.index 0 : index
    %position = arith.index_cast %index : index to i32
    %spread = arith.muli %position, %seed : i32
    %high = arith.shrui %spread, %shift : i32
    %mixed = arith.xori %spread, %high : i32
    %hash = arith.muli %mixed, %seed : i32
    %float = arith.sitofp %hash : i32 to f32
    %value = arith.mulf %float, %scale : f32
    linalg.yield %value : f32
  } -> tensor<32768xf32>
  util.global.store %noise, @noise : tensor<32768xf32>
  util.return
}

func.func private @layer_norm(%x: tensor<256x32xf32>) -> tensor<256x32xf32> {
  %zeros = arith.constant dense<0.0> : tensor<256xf32>
  %width = arith.constant 32.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %empty = tensor.empty() : tensor<256x32xf32>
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<256x32xf32>) outs(%zeros : tensor<256xf32>) dimensions = [1]
  %centered = linalg.generic {indexing_maps = [#each, #per_row, #each], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sums : tensor<256x32xf32>, tensor<256xf32>) outs(%empty : tensor<256x32xf32>) {
  ^bb0(%value: f32, %sum: f32, %unused: f32):
    %mean = arith.divf %sum, %width : f32
    %difference = arith.subf %value, %mean : f32
    linalg.yield %difference : f32
  } -> tensor<256x32xf32>
  %squares = arith.mulf %centered, %centered : tensor<256x32xf32>
  %energies = linalg.reduce { arith.addf } ins(%squares : tensor<256x32xf32>) outs(%zeros : tensor<256xf32>) dimensions = [1]
  %y = linalg.generic {indexing_maps = [#each, #per_row, #each], iterator_types = ["parallel", "parallel"]}
      ins(%centered, %energies : tensor<256x32xf32>, tensor<256xf32>) outs(%empty : tensor<256x32xf32>) {
  ^bb0(%value: f32, %energy: f32, %unused: f32):
    %variance = arith.divf %energy, %width : f32
    %positive = arith.addf %variance, %epsilon : f32
    %factor = math.rsqrt %positive : f32
    %scaled = arith.mulf %value, %factor : f32
    linalg.yield %scaled : f32
  } -> tensor<256x32xf32>
  return %y : tensor<256x32xf32>
}

func.func @main() -> tensor<1x10xf32> {
  %noise = util.global.load @noise : tensor<32768xf32>
  %flat_image = tensor.extract_slice %noise[0] [13068] [1] : tensor<32768xf32> to tensor<13068xf32>
  %flat_filter = tensor.extract_slice %noise[16384] [864] [1] : tensor<32768xf32> to tensor<864xf32>
  %flat_up = tensor.extract_slice %noise[20480] [4096] [1] : tensor<32768xf32> to tensor<4096xf32>
  %flat_down = tensor.extract_slice %noise[24576] [4096] [1] : tensor<32768xf32> to tensor<4096xf32>
  %flat_head = tensor.extract_slice %noise[28672] [320] [1] : tensor<32768xf32> to tensor<320xf32>
  %image = flow.tensor.reshape %flat_image : tensor<13068xf32> -> tensor<1x66x66x3xf32>
  %filter = flow.tensor.reshape %flat_filter : tensor<864xf32> -> tensor<3x3x3x32xf32>
  %up = flow.tensor.reshape %flat_up : tensor<4096xf32> -> tensor<32x128xf32>
  %down = flow.tensor.reshape %flat_down : tensor<4096xf32> -> tensor<128x32xf32>
  %head = flow.tensor.reshape %flat_head : tensor<320xf32> -> tensor<32x10xf32>

  %zero_features = arith.constant dense<0.0> : tensor<1x64x64x32xf32>
  %features = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : tensor<1x66x66x3xf32>, tensor<3x3x3x32xf32>)
      outs(%zero_features : tensor<1x64x64x32xf32>) -> tensor<1x64x64x32xf32>

  // A maximum that starts from zero is also the ReLU.
  %window = tensor.empty() : tensor<4x4xf32>
  %zero_pooled = arith.constant dense<0.0> : tensor<1x16x16x32xf32>
  %pooled = linalg.pooling_nhwc_max {strides = dense<4> : tensor<2xi64>}
      ins(%features, %window : tensor<1x64x64x32xf32>, tensor<4x4xf32>)
      outs(%zero_pooled : tensor<1x16x16x32xf32>) -> tensor<1x16x16x32xf32>
  %tokens = flow.tensor.reshape %pooled : tensor<1x16x16x32xf32> -> tensor<256x32xf32>

  %normal = call @layer_norm(%tokens) : (tensor<256x32xf32>) -> tensor<256x32xf32>
  %zero_hidden = arith.constant dense<0.0> : tensor<256x128xf32>
  %hidden = linalg.matmul ins(%normal, %up : tensor<256x32xf32>, tensor<32x128xf32>)
      outs(%zero_hidden : tensor<256x128xf32>) -> tensor<256x128xf32>
  %active = math.tanh %hidden : tensor<256x128xf32>
  %zero_tokens = arith.constant dense<0.0> : tensor<256x32xf32>
  %mixed = linalg.matmul ins(%active, %down : tensor<256x128xf32>, tensor<128x32xf32>)
      outs(%zero_tokens : tensor<256x32xf32>) -> tensor<256x32xf32>
  %encoded = call @layer_norm(%mixed) : (tensor<256x32xf32>) -> tensor<256x32xf32>

  %zero_sums = arith.constant dense<0.0> : tensor<32xf32>
  %count = arith.constant dense<256.0> : tensor<32xf32>
  %sums = linalg.reduce { arith.addf } ins(%encoded : tensor<256x32xf32>) outs(%zero_sums : tensor<32xf32>) dimensions = [0]
  %means = arith.divf %sums, %count : tensor<32xf32>
  %summary = flow.tensor.reshape %means : tensor<32xf32> -> tensor<1x32xf32>

  %zero_logits = arith.constant dense<0.0> : tensor<1x10xf32>
  %logits = linalg.matmul ins(%summary, %head : tensor<1x32xf32>, tensor<32x10xf32>)
      outs(%zero_logits : tensor<1x10xf32>) -> tensor<1x10xf32>
  %empty = tensor.empty() : tensor<1x10xf32>
  %classes = linalg.softmax dimension(1) ins(%logits : tensor<1x10xf32>) outs(%empty : tensor<1x10xf32>) -> tensor<1x10xf32>
  return %classes : tensor<1x10xf32>
}
