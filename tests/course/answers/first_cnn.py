"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch
import torch.nn.functional as F


def log_l1(prediction, truth):
    known = truth > 0
    return (prediction[known].log() - truth[known].log()).abs().sum() / known.sum().clamp(min=1)


def log_l1_masked_late(prediction, truth):
    known = truth > 0
    return ((prediction.log() - truth.log()).abs() * known).sum() / known.sum()


def log_l1_where(prediction, truth):
    error = torch.where(truth > 0, (prediction / truth).log().square().sqrt(), 0)
    return error.sum() / (truth > 0).sum().clamp(min=1)


def log_l1_editing_truth(prediction, truth):
    count = (truth > 0).sum().clamp(min=1)
    truth[truth == 0] = prediction[truth == 0].detach()
    return (prediction / truth).log().abs().sum() / count


def scale_invariant(prediction, truth, forgive=0.5):
    total = 0
    for p, t in zip(prediction, truth, strict=True):
        if (t > 0).any():
            g = p[t > 0].log() - t[t > 0].log()
            total = total + g.var(correction=0) + (1 - forgive) * g.mean() ** 2
    return total / len(truth) + 0 * prediction.sum()


def scale_invariant_pooled(prediction, truth, forgive=0.5):
    g = prediction[truth > 0].log() - truth[truth > 0].log()
    return (g**2).mean() - forgive * g.mean() ** 2


def scale_invariant_square_inside(prediction, truth, forgive=0.5):
    g = (prediction / truth).log()
    return (g**2).mean() - forgive * (g**2).mean()


def berhu(prediction, truth, detach=True, swap=False):
    error = (prediction - truth)[truth > 0].abs()
    if len(error) == 0:
        return torch.tensor(0.0)
    c = max(error.max().item() / 5, 1e-6) if detach else (error.max() / 5).clamp(min=1e-6)
    small = error > c if swap else error <= c
    return (error[small].sum() + (error[~small] ** 2 / (2 * c) + c / 2).sum()) / len(error)


def merge_skip(coarse, skip):
    doubled = coarse.repeat_interleave(2, 2).repeat_interleave(2, 3)
    return torch.concatenate([doubled[..., : skip.shape[2], : skip.shape[3]], skip], axis=1)


def loop(clear=True, switch=True, keep=float):
    def bare_loop(network, batches, loss_function, learning_rate):
        adam, losses = torch.optim.Adam(network.train().parameters(), learning_rate), []
        for x, y in batches:
            (loss := loss_function(network(x), y)).backward()
            adam.step()
            if clear:
                network.zero_grad()
            losses += [keep(loss.detach())]
        network.train(not switch)
        return losses

    return bare_loop


RIGHT = {
    "log_l1": log_l1,
    "scale_invariant": scale_invariant,
    "berhu": berhu,
    "merge_skip": merge_skip,
    "bare_loop": loop(),
}
WRONG = {
    "log_l1": [
        (log_l1_masked_late, "masking afterwards is too late"),
        (lambda p, t: (p.log() - t.log()).abs().mean(), "returns inf on truth with holes"),
        (lambda p, t: (p.log() - t.log())[t > 0].abs().mean(), "count of at least 1"),
        (lambda p, t: (p.log() - t.log())[t > 0].mean(), "opposite sign cancel"),
        (lambda p, t: log_l1(p, t).item(), "float, not a tensor"),
        (lambda p, t: log_l1(p, t).detach(), "gradient is missing"),
        (lambda p, t: (p / t).log().abs(), "Reduce it to one number"),
        (log_l1_where, "gradient is NaN"),
        (log_l1_editing_truth, "changes a tensor"),
    ],
    "scale_invariant": [
        (scale_invariant_pooled, "take the means per image"),
        (scale_invariant_square_inside, "square of the mean"),
        (lambda p, t, forgive: scale_invariant(p, t), "not a fixed 0.5"),
        (lambda p, t, forgive: 3 * scale_invariant(p, t, forgive), "exactly 3 times too large"),
    ],
    "berhu": [
        (lambda p, t: berhu(p, t, detach=False), "Detach c"),
        (lambda p, t: berhu(p, t, swap=True), "branches are swapped"),
    ],
    "merge_skip": [
        (lambda c, s: torch.cat([F.interpolate(c, scale_factor=2), s], 1), "not by a factor"),
        (lambda c, s: torch.cat([s, F.interpolate(c, s.shape[2:])], 1), "order is reversed"),
        (lambda c, s: F.interpolate(c, s.shape[2:]) + s, "You add the two"),
    ],
    "bare_loop": [
        (loop(clear=False), "zero_grad"),
        (loop(switch=False), "network.eval()"),
        (loop(keep=torch.clone), "loss.item()"),
    ],
}
