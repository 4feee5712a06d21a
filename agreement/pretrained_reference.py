"""The Transformers library's embeddings in float32. It is imported lazily, since only one comparison installs it."""
from pathlib import Path

HEAD_WIDTH = 64


def load_model(directory):
    """Derives the configuration from the tensors' shapes, so that it serves the tiny test models too."""
    import safetensors
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    with safetensors.safe_open(Path(directory, "model.safetensors"), "numpy") as file:
        shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}
    perceptrons = [shape for name, shape in shapes.items() if name.endswith("fc1.weight") and "encoder" in name and "text_model" not in name]
    hidden_width, width = perceptrons[0]
    sizes = {"hidden_size": width, "num_hidden_layers": len(perceptrons), "num_attention_heads": width // HEAD_WIDTH}
    if "logit_scale" in shapes:
        sizes["intermediate_size"] = hidden_width
        vocabulary_size = shapes["text_model.embeddings.token_embedding.weight"][0]
        config = transformers.SiglipConfig(text_config=sizes | {"vocab_size": vocabulary_size}, vision_config=sizes)
    else:
        grid_size = round((shapes["embeddings.position_embeddings"][1] - 1) ** 0.5)
        config = transformers.Dinov2Config(**sizes, mlp_ratio=hidden_width // width, patch_size=14, image_size=14 * grid_size)
    return transformers.AutoModel.from_pretrained(directory, config=config).requires_grad_(False)


def embed_images(directory, images, input_size):
    """Each image is a matrix of RGBA bytes."""
    import PIL.Image
    import torch
    import transformers

    model = load_model(directory)
    images = [PIL.Image.fromarray(rgba.reshape(len(rgba), -1, 4)).convert("RGB") for rgba in images]
    size = {"height": input_size, "width": input_size}
    if model.config.model_type == "siglip":
        inputs = transformers.SiglipImageProcessorPil(size=size)(images, return_tensors="pt")
        return model.vision_model(**inputs, interpolate_pos_encoding=True).pooler_output
    statistics = {"image_mean": transformers.image_utils.IMAGENET_DEFAULT_MEAN, "image_std": transformers.image_utils.IMAGENET_DEFAULT_STD}
    inputs = transformers.BitImageProcessorPil(size=size, do_center_crop=False, **statistics)(images, return_tensors="pt")
    tokens = model(**inputs).last_hidden_state
    return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


def embed_texts(directory, texts):
    import transformers

    model = load_model(directory)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(Path(directory, "tokenizer.json")), pad_token="</s>")
    tokens = tokenizer(texts, padding="max_length", truncation=True, max_length=64, return_tensors="pt").input_ids
    return {"tokens": tokens, "embeddings": model.text_model(tokens).pooler_output}
