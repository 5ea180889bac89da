fillers: [的, 了, 是, 转发微博]
negations: [不, 没, 没有, 未]
refutations: [谣言, 辟谣, 假的, 造谣, 不实]
doubts: [真的吗, 求证, 真的假的, 求真相]
