# Any number of latents, each [tokens, width]. In a goal's, what the goal leaves open is NaN.

# Which encoder made them. Latents of two encoders cannot be mixed.
string encoder
uint32 tokens
uint32 width
# Row-major [n, tokens, width].
float32[] data
