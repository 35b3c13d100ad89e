// Prints what Node's fetch makes of a URL.
try {
  const response = await fetch(process.argv[2]);
  console.log(response.status, await response.text());
} catch (error) {
  console.log(error.message, error.cause?.code);
}
