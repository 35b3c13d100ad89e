FROM debian:12 AS build
COPY . /src
RUN /src/scripts/package && mkdir /out && tar --extract --strip-components 1 --directory /out --file /src/build/packages/*.tar.gz

FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -r /var/lib/apt/lists/*
COPY --from=build /out /usr/local
RUN ln -s mishap /usr/local/bin/toxiproxy-server && useradd --create-home mishap
USER mishap
ENTRYPOINT ["mishap"]
