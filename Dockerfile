FROM python:3.15-slim
RUN useradd --create-home --uid 1000 tropelab && install -d -o tropelab /data
COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source/
RUN pip install --no-cache-dir --no-deps /source
USER tropelab
WORKDIR /data
ENV TROPELAB_HOME=/data HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["tropelab", "serve", "--host", "0.0.0.0"]
